package dev.braidmq.store;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Journal;
import dev.braidmq.store.log.LocalJournal;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.LogTail;
import dev.braidmq.store.log.MeasuredApplier;
import dev.braidmq.store.log.SegmentWriter;
import dev.braidmq.store.log.Spares;
import dev.braidmq.store.log.SyncTimes;
import dev.braidmq.store.paged.Paging;
import dev.braidmq.store.paged.UnreadablePageException;
import dev.braidmq.store.space.FolderSizes;
import dev.braidmq.store.space.Headroom;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A running data folder. Owned by the engine thread, and none of its methods blocks but {@link #open} and {@link
 * #close}. One of its tasks may, for a commit that is {@link #awaited}.
 *
 * <p>What is appended between two calls that can close a batch commits atomically. Those calls are {@link #boundary},
 * {@link #flush}, {@link #tick} and the store's own tasks on the engine thread.
 */
public final class Store implements Closeable {
    /** How often {@link #tick} is to be called. */
    public static final int TICK_MILLIS = 100;

    private static final int ASYNC_SYNC_TICKS = 1000 / TICK_MILLIS;

    /** What the store tells its user, on the engine thread. */
    public interface Listener {
        /** A batch is about to close: append whatever has been held back to be coalesced. */
        void batchClosing();

        /** The committed address, the pressure or the free space may have changed. */
        void progressed();

        /** A write or a sync failed. Nothing more will commit, and the process must stop. */
        void failed(Throwable cause);
    }

    private final StoreOptions options;
    private final StateMachine machine;
    private final Listener listener;
    private final Problems problems = new Problems();
    private final KnownDamage damage = new KnownDamage();
    private final LogTail tail;
    private final Journal journal;
    private final FreeSpace space;
    private final ColdReads coldReads;
    private final Maintenance maintenance;
    private final Paging paging;
    private final Disk disk;
    private final StoreThreads threads;
    private final SyncTimes syncTimes;
    private final @Nullable Replica replica;

    private long committedAddress;
    /** How far the log's files go. Only in a cluster can that be short of what has committed. */
    private long writtenAddress;

    private long durableAddress;
    private long changedAddress;
    private long sealedAddress;
    private long heldBackBytes;
    private long changedAtLastTick;
    private long ticks;
    private boolean failed;
    private @Nullable CompletableFuture<Void> stopped;

    private Store(
            Recovery recovered, StoreOptions options, StoreThreads threads, StateMachine machine, Listener listener)
            throws IOException {
        Folder folder = recovered.folder();
        long end = recovered.end().address();
        Spares spares = new Spares(folder, options.segmentBytes());
        this.options = options;
        this.machine = machine;
        this.listener = listener;
        this.committedAddress = end;
        this.writtenAddress = end;
        this.durableAddress = end;
        this.changedAddress = end;
        LogPosition start =
                options.replicated() ? recovered.end() : recovered.end().inNextEpoch();
        this.tail = new LogTail(folder.id(), start, options.chunkBytes(), options.hotBytes());
        tail.raiseFormat(folder.level());
        this.space = new FreeSpace(folder.disk(), spares, tail, Checkpoints.roomIn(recovered), options, threads);
        this.coldReads = new ColdReads(folder, recovered.files(), tail, options, threads, problems, damage);
        this.maintenance = new Maintenance(
                recovered, spares, space, options, threads, problems, damage, this::advance, this::fail);
        this.paging = recovered.index().paged().paging();
        paging.start(coldReads::submit, problems::report, this::fail);
        SegmentWriter writer =
                new SegmentWriter(folder, recovered.files(), spares, options.segmentBytes(), options.padBytes(), end);
        this.disk = folder.disk();
        this.threads = threads;
        this.syncTimes = writer.syncTimes();
        Journal local = new LocalJournal(
                writer, options.syncEachCommit(), threads.sync(), threads.engine(), threads.nanoClock(), new Commits());
        MeasuredApplier received = new MeasuredApplier(machine, space.checkpoints::recorded);
        this.replica = options.replicated() ? new Replica(this, folder, tail, local, received, threads.engine()) : null;
        this.journal = replica == null ? local : replica.journal;
    }

    /** Opens a data folder, or makes one of an empty disk, and brings an empty index and state up to date with it. */
    public static Store open(
            Disk disk,
            StoreOptions options,
            StoreThreads threads,
            RandomGenerator random,
            Index index,
            StateMachine machine,
            Listener listener)
            throws IOException {
        Folder folder = Folder.holdsData(disk)
                ? Folder.open(disk, options.formats())
                : Folder.create(disk, random.nextLong(), options.formats());
        Recovery recovered = Recovery.toRun(folder, options, index, machine);
        recovered.repair();
        return new Store(recovered, options, threads, machine, listener);
    }

    /** Returns the store's side of a cluster, if its options put it in one. */
    public Replica replica() {
        return Objects.requireNonNull(replica, "the store is in no cluster");
    }

    /** Returns the position after the last closed batch. */
    public LogPosition end() {
        return tail.closed();
    }

    public void append(Recordable record) {
        long address = tail.endAddress();
        tail.add(record);
        space.checkpoints.recorded(tail.endAddress() - address);
    }

    /**
     * Writes the open batch and all later ones in a format. The folder follows when that batch has committed, so a
     * leader whose decision never does leaves a folder that the earlier release still opens.
     */
    public void raiseFormat(int level) {
        if (!options.formats().contains(level)) {
            throw new IllegalArgumentException("this release supports " + options.formats() + ", not " + level);
        }
        tail.raiseFormat(level);
    }

    /** Appends a blob whose payload is {@code head} and then what remains in {@code rest}. */
    public BlobRef appendBlob(List<BlobRef> links, FieldWriter head, ByteBuffer rest) {
        try {
            return tail.addBlob(links, head, rest);
        } catch (Error e) {
            fail(e);
            throw e;
        }
    }

    /** Marks a point between commands, where a batch that has grown large is closed. */
    public void boundary() {
        if (tail.openBytes() >= options.batchBytes()) {
            flush();
        }
    }

    /** Closes the open batch, and returns the address at whose commit all that was appended so far is committed. */
    public long flush() {
        if (failed) {
            return Long.MAX_VALUE;
        }
        listener.batchClosing();
        if (tail.openBytes() > 0) {
            closeBatch();
            changedAddress = tail.endAddress();
        }
        return changedAddress;
    }

    /**
     * Flushes, unless the batch would hold only what {@link Listener#batchClosing} appends. Returns whether it has left
     * such a batch open.
     */
    public boolean flushUnlessAllHeldBack() {
        if (failed || tail.openBytes() > heldBackBytes) {
            flush();
            return false;
        }
        listener.batchClosing();
        heldBackBytes = tail.openBytes();
        return heldBackBytes > 0;
    }

    /** Says that a client waits for an address, which the engine thread may then commit itself if the disk is quick. */
    public void awaited(long address) {
        journal.awaited(address);
    }

    public long committedAddress() {
        return committedAddress;
    }

    public Pressure pressure() {
        long leadBytes = tail.endAddress() - writtenAddress;
        if (failed || leadBytes >= options.maxLeadBytes() || !journal.hasRoom() || isWaitingForReclamation()) {
            return Pressure.EVERYONE;
        }
        return leadBytes >= options.publisherLeadBytes() || maintenance.isBehind()
                ? Pressure.PUBLISHERS
                : Pressure.NONE;
    }

    /** Whether the disk is below its watermark, so that no new message may be taken until it is not. */
    public boolean isLowOnSpace() {
        return space.isLow();
    }

    public Headroom headroom() {
        return space.headroom();
    }

    /** Returns how much more can be logged before nothing could be reclaimed. It is negative once that is so. */
    public long bytesLeft() {
        return space.leftBytes();
    }

    /** Whether everyone must wait until reclamation has caught up, which takes a moment. */
    public boolean isWaitingForReclamation() {
        return (space.isAheadOfReclamation() || maintenance.isWaitingForPages()) && journal.hasRoom() && !isFollowing();
    }

    /** Returns what an operator should know: too little space, and reads that have failed lately. */
    public List<String> problems() {
        List<String> all = new ArrayList<>(problems.list());
        String lowSpace = space.problem();
        if (lowSpace != null) {
            all.add(0, lowSpace);
        }
        return all;
    }

    public KnownDamage damage() {
        return damage;
    }

    /** Reads something from the disk again, and gives the engine thread the failure, or null if it is sound now. */
    public void readAgain(Damaged what, Consumer<@Nullable IOException> then) {
        coldReads.readAgain(what, then);
    }

    /** Returns a reader of a sequence, which runs {@code onLoaded} when something that it lacked has arrived. */
    public SequenceReader reader(Sequence sequence, Runnable onLoaded) {
        return new SequenceReader(sequence, coldReads, onLoaded);
    }

    /** Returns a reader of single blobs, which runs {@code onLoaded} when something that it lacked has arrived. */
    public BlobReader blobReader(Runnable onLoaded) {
        return new BlobReader(coldReads, onLoaded);
    }

    public Fetcher fetcher() {
        return new Fetcher(coldReads);
    }

    /** Returns the size of what will commit together with whatever is appended next. */
    public long openBatchBytes() {
        return tail.openBytes();
    }

    /** Measures the folder on the read thread. The future completes on the engine thread. */
    public CompletableFuture<Usage> usage() {
        FolderSizes.Marked marked = maintenance.marked();
        return CompletableFuture.supplyAsync(() -> FolderSizes.measure(disk, marked), threads.reads())
                .whenCompleteAsync((used, failure) -> {}, threads.engine())
                .thenApply(used -> new Usage(
                        used,
                        space.polledBytes(),
                        space.neededBytes(),
                        space.reserveBytes(),
                        maintenance.backups.isHolding(),
                        syncTimes.summary()));
    }

    /** Holds still the files that have all that was appended so far. The future completes on the engine thread. */
    public CompletableFuture<HeldFiles> holdFiles() {
        CompletableFuture<HeldFiles> held = maintenance.backups.begin(Math.max(flush(), tail.endAddress()));
        journal.sync();
        return held;
    }

    /** Replaces both checkpoints without delay, so that no start reads what was logged before the batch at hand. */
    public void renewCheckpoints() {
        maintenance.renewCheckpoints(tail.closed().address() + 1);
    }

    /** Does what depends on time. */
    public void tick() {
        if (failed) {
            return;
        }
        if (++ticks % ASYNC_SYNC_TICKS == 0 && durableAddress < tail.closed().address()) {
            journal.sync();
        }
        if (flush() == changedAtLastTick) {
            seal();
        }
        changedAtLastTick = changedAddress;
        if (replica != null) {
            replica.rest();
        }
        problems.tick();
        coldReads.tick();
        maintenance.tick();
        space.poll(writtenAddress, this::advance, this::fail);
    }

    /** Syncs and seals the log and writes a checkpoint. Nothing may be appended from now on. */
    public CompletableFuture<Void> stop() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        stopped = done;
        maintenance.stop();
        flush();
        journal.sync();
        return done;
    }

    /** Gives up: the open batch, which may hold half a command, never commits, and nor does any later one. */
    public void fail(Throwable cause) {
        if (!failed) {
            failed = true;
            listener.failed(cause);
        }
    }

    /** Closes the files. The store's threads must have ended. */
    @Override
    public void close() throws IOException {
        paging.closeFiles();
        journal.close();
    }

    /** Notes that the log has grown by what a checkpoint should cover. A follower gets only what has committed. */
    void changed() {
        changedAddress = tail.endAddress();
        if (isFollowing()) {
            committedAddress = changedAddress;
        }
    }

    void committed(long address) {
        committedAddress = address;
        if (!failed) {
            listener.progressed();
        }
    }

    /** A checkpoint that has not begun is no reason to wait, since it needs a rest that is yet to be received. */
    boolean canFollow() {
        return pressure() != Pressure.EVERYONE
                && !paging.isStuck()
                && (!maintenance.isBehind() || maintenance.isIdle());
    }

    boolean hasFailed() {
        return failed;
    }

    long durableAddress() {
        return durableAddress;
    }

    long olderCheckpointAddress() {
        return maintenance.olderAddress();
    }

    public boolean isReplicated() {
        return replica != null;
    }

    /** Whether it only applies what the leader of a cluster has decided. */
    public boolean isFollowing() {
        return replica != null && replica.isFollowing();
    }

    void closeBatch() {
        heldBackBytes = 0;
        journal.append(tail.closeBatch(durableAddress));
    }

    /** Vouches for the last batch once it is durable, so that damage to it can never pass for a torn write. */
    private void seal() {
        if (sealedAddress < changedAddress && durableAddress >= changedAddress && journal.hasRoom() && !isFollowing()) {
            sealedAddress = changedAddress;
            closeBatch();
        }
    }

    void advance() {
        if (failed) {
            return;
        }
        if (stopped != null) {
            seal();
        }
        if ((replica == null || replica.mayCheckpoint()) && maintenance.wantsCheckpoint(changedAddress)) {
            flush();
            try {
                maintenance.beginCheckpoint(tail.closed(), machine);
            } catch (UnreadablePageException e) {
                fail(e);
                return;
            }
            journal.sync();
        }
        maintenance.advance(durableAddress);
        if (stopped != null && durableAddress < tail.endAddress()) {
            journal.sync();
        } else if (stopped != null && maintenance.isIdle()) {
            stopped.complete(null);
        }
        listener.progressed();
    }

    private final class Commits implements Journal.Listener {
        @Override
        public void advanced(long committed, long durable) {
            committedAddress = Math.max(committedAddress, committed);
            writtenAddress = committed;
            durableAddress = durable;
            tail.trim(committed);
            advance();
        }

        /** A running store waits, and a tick tries again. One that is stopping cannot. */
        @Override
        public void outOfSpace(DiskFullException cause) {
            if (stopped != null) {
                fail(cause);
            }
        }

        @Override
        public void failed(Throwable cause) {
            fail(cause);
        }
    }
}
