package dev.braidmq.cluster;

import dev.braidmq.cluster.log.Proposer;
import dev.braidmq.cluster.log.RunAssembler;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.store.Replica;
import dev.braidmq.store.log.LogPosition;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the entries that Ratis has committed, in order, on behalf of one engine. Owned by the node's thread. */
final class LogApplier {
    /** How often the work that does not follow from an entry is done. */
    static final Duration REVIEW_INTERVAL = Duration.ofMillis(100);

    private static final Duration SYNC_TIMEOUT = Duration.ofMillis(500);
    private static final int MAX_APPLY_BYTES = 1 << 20;
    private static final int MAX_APPLY_ENTRIES = 1000;
    private static final String DIVERGED = "its log is not the one that the cluster has";

    final ReplicatedEngine engine;

    private final Replica replica;
    private final Replication replication;
    private final NodeFolder folder;
    private final LocalNode local;
    private final Ticker clock;
    private final RunAssembler assembler;
    private final LogPosition opened;

    private Deadline nextReview;
    private boolean hasRoom = true;
    private volatile long olderCheckpointAddress;
    private volatile boolean isLowOnSpace;

    LogApplier(ReplicatedEngine engine, Replication replication, NodeFolder folder, LocalNode local, Ticker clock)
            throws IOException {
        this.engine = engine;
        this.replica = engine.replica();
        this.replication = replication;
        this.folder = folder;
        this.local = local;
        this.clock = clock;
        this.nextReview = Deadline.after(clock, REVIEW_INTERVAL);
        this.opened = onEngineThread(replica::end);
        SnapshotPoint from = replication.points.atOrBelow(opened.address());
        if (from.address() > opened.address()) {
            throw folder.unusable("its log ends at address " + opened.address() + ", short of " + from.address());
        }
        this.assembler = new RunAssembler(from);
    }

    /** Returns where the committed log ends, as far as it has been read. */
    long address() {
        return assembler.address();
    }

    int checksum() {
        return assembler.checksum();
    }

    /** Whether the store took more when it was last asked. */
    boolean hasRoom() {
        return hasRoom;
    }

    boolean isLowOnSpace() {
        return isLowOnSpace;
    }

    /** Gives a follower's store some of what has committed, if it has room, and says whether there was any. */
    boolean applyCommitted() throws IOException {
        hasRoom = hasRoom || onEngineThread(replica::hasRoom);
        List<RunAssembler.Assembled> runs = new ArrayList<>();
        long first = assembler.index() + 1;
        long last = Math.min(replication.raft.commitIndex(), assembler.index() + MAX_APPLY_ENTRIES);
        for (long from = address(); hasRoom && assembler.index() < last && address() - from < MAX_APPLY_BYTES; ) {
            RunAssembler.Assembled next = readNext(true);
            if (next != null && next.run().toAddress() >= opened.address()) {
                runs.add(next);
            }
        }
        if (!runs.isEmpty()) {
            hasRoom = onEngineThread(() -> {
                runs.forEach(each -> replica.receive(
                        each.run().fromAddress(), each.batches(), each.run().endsAtRest()));
                return replica.hasRoom();
            });
        }
        publishProgress();
        return assembler.index() >= first;
    }

    /** Whether the store has synced every entry in Ratis's log, the last of them from a term. */
    boolean hasCaughtUp(long term) {
        return assembler.term() == term
                && assembler.index() == replication.raft.last().index()
                && onEngineThread(replica::settle);
    }

    /** Makes the engine lead. The future completes when its epoch has committed. */
    CompletableFuture<?> lead(Proposer proposer) {
        return onEngineThread(() -> {
            LogPosition end = replica.end();
            if (end.address() != address() || end.previousCrc() != checksum()) {
                throw new UncheckedIOException(folder.unusable(DIVERGED));
            }
            replica.lead(proposer);
            return engine.start().thenRun(local::wake);
        });
    }

    /** Tells a leader's engine and proposer what has committed. It returns false on meeting an entry of another term. */
    boolean announceCommitted(long term, Proposer proposer) throws IOException {
        long before = address();
        for (long last = replication.raft.commitIndex(); assembler.index() < last; ) {
            readNext(false);
            if (assembler.term() != term) {
                return false;
            }
        }
        long address = address();
        int checksum = checksum();
        if (address > before) {
            proposer.committed(address);
            engine.loop().execute(() -> replica.committed(address, checksum));
        }
        publishProgress();
        return true;
    }

    /** Compacts Ratis's log if the interval has passed, and says whether it had. It never waits for the engine. */
    boolean review() throws IOException {
        if (!nextReview.hasPassed()) {
            return false;
        }
        nextReview = Deadline.after(clock, REVIEW_INTERVAL);
        engine.loop().execute(() -> {
            olderCheckpointAddress = replica.olderCheckpointAddress();
            isLowOnSpace = replica.isLowOnSpace();
        });
        replication.compact(olderCheckpointAddress, assembler);
        return true;
    }

    /** Gives a node that is stopping a moment to sync its own log. */
    void syncIfClosing() throws InterruptedException {
        Deadline deadline = Deadline.after(clock, SYNC_TIMEOUT);
        while (local.isClosing() && !onEngineThread(replica::settle) && !deadline.hasPassed()) {
            local.await(5);
        }
    }

    /** Runs a task on the engine thread and waits. If it throws, the engine stops as well. */
    <T> T onEngineThread(Supplier<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        engine.loop().execute(() -> {
            try {
                result.complete(task.get());
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
                throw e;
            }
        });
        return result.join();
    }

    private RunAssembler.@Nullable Assembled readNext(boolean wantsBytes) throws IOException {
        RunAssembler.Assembled run = assembler.add(replication.raft.read(assembler.index() + 1), wantsBytes);
        if (address() == opened.address() && checksum() != opened.previousCrc()) {
            throw folder.unusable(DIVERGED);
        }
        SnapshotPoint point = assembler.snapshotPoint();
        if (point != null) {
            replication.points.offer(point);
        }
        return run;
    }

    /** The store may be ahead of the entries, which are read again from a snapshot point. */
    private void publishProgress() {
        boolean isAhead = opened.address() > address();
        local.setProgress(new LogProgress(
                assembler.index(),
                isAhead ? opened.address() : address(),
                isAhead ? opened.previousCrc() : checksum(),
                isLowOnSpace));
    }
}
