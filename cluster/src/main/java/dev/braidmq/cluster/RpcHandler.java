package dev.braidmq.cluster;

import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcServer;
import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.SnapshotNeeded;
import java.io.IOException;
import java.util.function.Consumer;

/** What this node answers to the calls of another, on one link. */
final class RpcHandler implements RpcServer.Service {
    private final String from;
    private final LocalBroker broker;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final SnapshotSource.Transfer transfer;
    private final Consumer<SnapshotNeeded> onSnapshotNeeded;

    RpcHandler(
            String from,
            LocalBroker broker,
            LocalNode local,
            PeerMonitor peers,
            SnapshotSource.Transfer transfer,
            Consumer<SnapshotNeeded> onSnapshotNeeded) {
        this.from = from;
        this.broker = broker;
        this.local = local;
        this.peers = peers;
        this.transfer = transfer;
        this.onSnapshotNeeded = onSnapshotNeeded;
    }

    @Override
    public byte[] answer(Rpc call, byte[] request) throws IOException {
        return switch (call) {
            case REPORT -> {
                peers.wasAskedBy(from);
                yield local.report().encode();
            }
            case APPEND_ENTRIES, REQUEST_VOTE, TIMEOUT_NOW -> {
                Raft raft = local.raft();
                if (raft == null) {
                    throw new RefusedException("it is not replicating now");
                }
                yield raft.answer(call, request);
            }
            case SNAPSHOT_NEEDED -> {
                onSnapshotNeeded.accept(SnapshotNeeded.decode(request));
                yield new byte[0];
            }
            case FIGURES -> broker.figures();
            case OPEN_SNAPSHOT -> transfer.hold();
            case READ_SNAPSHOT -> transfer.read(WireFields.readerOf(request));
        };
    }

    @Override
    public void closed() {
        transfer.end();
    }
}
