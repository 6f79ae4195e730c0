package dev.braidmq.cluster;

import dev.braidmq.cluster.log.RunAssembler;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.log.SnapshotPoints;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Ratis, which may outlast several engines, and the compaction of its log. Owned by the node's thread. */
final class Replication implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

    /** Ratis holds a little in memory for each entry that it keeps, so small ones count as this large. */
    private static final int MIN_ENTRY_BYTES = 1 << 10;

    final Raft raft;
    final SnapshotPoints points;

    private final ClusterOptions options;
    private final NodeFolder folder;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final SnapshotSource snapshots;
    private SnapshotPoint snapshot;
    private long purgedIndex = -1;
    private volatile boolean behind;

    Replication(
            Raft raft,
            SnapshotPoint snapshot,
            ClusterOptions options,
            NodeFolder folder,
            LocalNode local,
            PeerMonitor peers,
            SnapshotSource snapshots) {
        this.options = options;
        this.folder = folder;
        this.local = local;
        this.peers = peers;
        this.snapshots = snapshots;
        this.raft = raft;
        this.snapshot = snapshot;
        this.points = new SnapshotPoints(snapshot);
    }

    /** Hears, on any thread, that the leader no longer has what this node lacks. */
    void fellBehind() {
        behind = true;
        local.wake();
    }

    boolean isBehind() {
        return behind;
    }

    boolean goesOn() {
        return !local.isClosing() && !behind && raft.isAlive();
    }

    /** Hands the lead over, and waits until the other has it. A failure is only logged. */
    void transferLeadership(String voterId) {
        try {
            raft.transferTo(voterId);
            LOG.info("Handed the lead to {}", Voter.nameOf(voterId));
        } catch (IOException e) {
            LOG.warn("Could not hand the lead to {}: {}", Voter.nameOf(voterId), e.getMessage());
        }
    }

    /** Moves the snapshot up to the older checkpoint, and purges behind it what no member is likely to need. */
    void compact(long olderCheckpointAddress, RunAssembler assembler) throws IOException {
        List<Voter> voters = raft.voters();
        peers.watch(voters);
        long appliedIndex = Math.min(raft.appliedIndex(), assembler.index());
        SnapshotPoint covered =
                points.lastWhere(point -> point.address() <= olderCheckpointAddress && point.index() <= appliedIndex);
        if (covered.index() > snapshot.index() && folder.hasSpaceFor(1 << 20)) {
            folder.setSnapshotPoint(covered);
            raft.setSnapshot(covered.entryId());
            snapshot = covered;
        }
        // A disk that is merely low lends no copy, so a member that lost its entries to that could not come back.
        boolean isFull = !folder.hasSpaceFor(options.neededFreeBytes());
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
        long keptBytes = options.keptLogBytes();
        for (SnapshotSource.Recent copy : snapshots.recent()) {
            long hasIndex =
                    Math.max(copy.index(), peers.lastProgressOf(copy.name()).index());
            if (hasIndex <= point.index() && ageBytes <= keptBytes + copy.allowanceBytes()) {
                return true;
            }
        }
        return ageBytes <= keptBytes
                && voters.stream()
                        .filter(voter -> !local.is(voter))
                        .anyMatch(voter -> peers.lastProgressOf(voter.name()).index() <= point.index());
    }
}
