package dev.braidmq.store;

import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.NewerRecordException;
import dev.braidmq.store.log.Batch;
import dev.braidmq.store.log.Journal;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.LogReplay;
import dev.braidmq.store.log.LogTail;
import dev.braidmq.store.log.ReceivedBatches;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A store as a member of a cluster. Its log gets a batch only once a majority has it, so the log is never cut back.
 * It follows, applying another's batches, until it is told to lead. A leader has applied what may never commit, so
 * it cannot follow again: its folder is opened anew. Owned by the engine thread.
 */
public final class Replica {
    final Journal journal = new Proposals();

    private final Store store;
    private final Folder folder;
    private final LogTail tail;
    private final Journal local;
    private final LogReplay.Applier machine;
    private final Executor engineThread;
    private final ArrayDeque<Batch> unproposed = new ArrayDeque<>();
    private final ArrayDeque<Batch> uncommitted = new ArrayDeque<>();
    private @Nullable Replicator replicator;
    private boolean resting;
    private long restedAddress;
    private long syncAddress;

    Replica(Store store, Folder folder, LogTail tail, Journal local, LogReplay.Applier machine, Executor engineThread) {
        this.store = store;
        this.folder = folder;
        this.tail = tail;
        this.local = local;
        this.machine = machine;
        this.engineThread = engineThread;
    }

    /** Returns the position after the last batch that was applied. */
    public LogPosition end() {
        return tail.closed();
    }

    /**
     * Applies and logs whole batches that a majority has. Those that the log already holds are passed over.
     *
     * @param address where the first begins, which is not beyond {@link #end}
     * @param endsAtRest whether the leader could have taken a checkpoint after the last
     */
    public void receive(long address, ByteBuffer batches, boolean endsAtRest) {
        if (replicator != null) {
            throw new IllegalStateException("a leader was given batches to follow");
        }
        long held = end().address() - address;
        if (held > batches.remaining()) {
            return;
        }
        if (held < 0) {
            throw new IllegalArgumentException("the log ends at " + end().address() + ", short of " + address);
        }
        if (held < batches.remaining()) {
            resting = false;
            ByteBuffer news = batches.slice(batches.position() + (int) held, batches.remaining() - (int) held);
            try {
                tail.restartAt(
                        ReceivedBatches.apply(folder.id(), folder.formats(), end(), news, machine, local::append));
            } catch (NewerRecordException e) {
                throw new UncheckedIOException(new NewerFormatException("the cluster's log", e));
            }
            store.changed();
        }
        if (endsAtRest) {
            resting = true;
            store.advance();
        }
    }

    /** Whether the disk has kept up well enough for more to be received. */
    public boolean hasRoom() {
        return store.canFollow();
    }

    /** Asks that all that has committed be synced, and says whether it is. */
    public boolean settle() {
        boolean settled = store.durableAddress() >= store.committedAddress();
        if (!settled) {
            local.sync();
        }
        return settled;
    }

    /** Begins an epoch whose batches go to a replicator. It must have settled, since reads will go to the disk. */
    public void lead(Replicator carrier) {
        if (replicator != null || !settle()) {
            throw new IllegalStateException("only a follower that has settled can lead");
        }
        replicator = carrier;
        restedAddress = end().address();
        tail.restartAt(end().inNextEpoch());
        tail.raiseFormat(folder.level());
    }

    /** Hears that a majority has the proposed batches up to an address, the last of them with a checksum. */
    public void committed(long address, int checksum) {
        if (address == store.committedAddress()) {
            return;
        }
        if (uncommitted.stream().noneMatch(batch -> batch.endAddress() == address && batch.checksum() == checksum)) {
            throw new IllegalStateException("what committed up to address " + address + " is not this leader's");
        }
        while (!uncommitted.isEmpty() && uncommitted.element().endAddress() <= address) {
            local.append(uncommitted.remove());
        }
        if (store.committedAddress() < syncAddress && syncAddress <= address) {
            local.sync();
        }
        store.committed(address);
    }

    /**
     * Returns an address whose commit shows that no other had taken the lead by now, so that what has been read is
     * current. An empty batch serves when no other is waiting to leave. The open batch must have been flushed.
     */
    public long barrier() {
        if (replicator == null || store.hasFailed()) {
            return Long.MAX_VALUE;
        }
        if (unproposed.isEmpty() && !replicator.hasUnsent()) {
            store.closeBatch();
            store.changed();
        }
        return end().address();
    }

    /** Returns where the older of the two checkpoints is. Nothing below it will be asked for again. */
    public long olderCheckpointAddress() {
        return store.olderCheckpointAddress();
    }

    /** Returns the format level that has committed and reached the disk. Any thread may ask. */
    public int formatLevel() {
        return folder.level();
    }

    public boolean isLowOnSpace() {
        return store.isLowOnSpace();
    }

    /** Holds still the files that another member needs to start from. */
    public CompletableFuture<HeldFiles> holdFiles() {
        return store.holdFiles();
    }

    boolean isFollowing() {
        return replicator == null;
    }

    /** Within a leader's task, one batch may log blobs that only the next one keeps alive. */
    boolean mayCheckpoint() {
        return replicator != null || resting;
    }

    /** Hears that no task is under way, and that no batch is open. */
    void rest() {
        if (replicator != null && restedAddress < end().address()) {
            restedAddress = end().address();
            propose();
            replicator.rest();
        }
    }

    private void propose() {
        for (Batch batch = unproposed.poll(); batch != null; batch = unproposed.poll()) {
            uncommitted.add(batch);
            Objects.requireNonNull(replicator, "a follower decides nothing").propose(batch);
        }
    }

    private final class Proposals implements Journal {
        /** The batch leaves in a task of its own, so that it can be the barrier for the output of this turn. */
        @Override
        public void append(Batch batch) {
            if (unproposed.isEmpty()) {
                engineThread.execute(Replica.this::propose);
            }
            unproposed.add(batch);
        }

        @Override
        public void sync() {
            syncAddress = end().address();
            local.sync();
        }

        @Override
        public boolean hasRoom() {
            return local.hasRoom();
        }

        @Override
        public void close() throws IOException {
            local.close();
        }
    }
}
