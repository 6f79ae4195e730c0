package dev.braidmq.cluster;

import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.RaftContext;
import dev.braidmq.cluster.raft.Voter;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** One run of Ratis, through which the engine may have several {@link Shift}s. Owned by the node's thread. */
final class Replication implements Closeable {
    /** Ratis holds a little in memory for each entry that it keeps, so small ones count as this large. */
    private static final int MIN_ENTRY_BYTES = 1 << 10;

    final Raft raft;
    final SnapshotPoints points;

    private final Node node;
    private SnapshotPoint snapshot;
    private long purgedIndex = -1;
    private volatile boolean behind;

    Replication(Node node, SnapshotPoint snapshot, RaftContext context) throws IOException {
        this.node = node;
        this.snapshot = snapshot;
        this.points = new SnapshotPoints(snapshot);
        NodeFolder folder = node.folder;
        try {
            this.raft = Raft.start(
                    folder.raft(), folder.voterId(), node.address, snapshot.entryId(), snapshot.voters(), context);
        } catch (IOException e) {
            throw folder.unusable(String.valueOf(e.getMessage()));
        }
    }

    /** Hears, on any thread, that the leader no longer has what this node lacks. */
    void fellBehind() {
        behind = true;
        node.wake();
    }

    boolean isBehind() {
        return behind;
    }

    boolean goesOn() {
        return !node.isClosing() && !behind && raft.isAlive();
    }

    /** Moves the snapshot up to the older checkpoint, and purges behind it what no member is likely to need. */
    void review(long olderCheckpointAddress, RunAssembler assembler) throws IOException {
        List<Voter> voters = raft.voters();
        node.watch(voters);
        long appliedIndex = Math.min(raft.appliedIndex(), assembler.index());
        SnapshotPoint covered =
                points.lastWhere(point -> point.address() <= olderCheckpointAddress && point.index() <= appliedIndex);
        if (covered.index() > snapshot.index() && node.hasSpaceFor(1 << 20)) {
            node.folder.setSnapshotPoint(covered);
            raft.setSnapshot(covered.entryId());
            snapshot = covered;
        }
        // A disk that is merely low lends no copy, so a member that lost its entries to that could not come back.
        boolean isFull = !node.hasSpaceFor(node.options.neededFreeBytes());
        Predicate<SnapshotPoint> isSpare =
                point -> point.index() <= snapshot.index() && (isFull || !isNeeded(point, voters, assembler));
        SnapshotPoint spare = points.lastWhere(isSpare);
        if (spare.index() > purgedIndex && isSpare.test(spare)) {
            raft.purge(spare.index());
            points.forgetBefore(spare);
            purgedIndex = spare.index();
        }
    }

    @Override
    public void close() throws IOException {
        raft.close();
    }

    /** A node that is taking a copy gets as much again as the copy holds, or it might never catch up. */
    private boolean isNeeded(SnapshotPoint point, List<Voter> voters, RunAssembler assembler) {
        long ageBytes =
                Math.max(assembler.address() - point.address(), (assembler.index() - point.index()) * MIN_ENTRY_BYTES);
        long keptBytes = node.options.keptLogBytes();
        for (SnapshotSource.Recent copy : node.snapshots.recent()) {
            long hasIndex = Math.max(
                    copy.index(), node.peers.lastProgressOf(copy.name()).index());
            if (hasIndex <= point.index() && ageBytes <= keptBytes + copy.allowanceBytes()) {
                return true;
            }
        }
        return ageBytes <= keptBytes
                && voters.stream()
                        .filter(voter -> !voter.id().equals(node.folder.voterId()))
                        .anyMatch(
                                voter -> node.peers.lastProgressOf(voter.name()).index() <= point.index());
    }
}
