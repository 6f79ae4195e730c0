package dev.braidmq.cluster;

import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcServer;
import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.SnapshotNeeded;
import java.io.IOException;

/** What this node answers to the calls of another, on one link. */
final class RpcHandler implements RpcServer.Service {
    private final Node node;
    private final String from;
    private final SnapshotSource.Transfer transfer;

    RpcHandler(Node node, String from) {
        this.node = node;
        this.from = from;
        this.transfer = node.snapshots.new Transfer(from);
    }

    @Override
    public byte[] answer(Rpc call, byte[] request) throws IOException {
        return switch (call) {
            case REPORT -> {
                node.peers.wasAskedBy(from);
                yield node.report().encode();
            }
            case APPEND_ENTRIES, REQUEST_VOTE, TIMEOUT_NOW -> {
                Raft raft = node.raft();
                if (raft == null) {
                    throw new RefusedException("it is not replicating now");
                }
                yield raft.answer(call, request);
            }
            case SNAPSHOT_NEEDED -> {
                node.fellBehind(SnapshotNeeded.decode(request));
                yield new byte[0];
            }
            case OPEN_SNAPSHOT -> transfer.hold();
            case READ_SNAPSHOT -> transfer.read(WireFields.readerOf(request));
        };
    }

    @Override
    public void closed() {
        transfer.end();
    }
}
