package dev.braidmq.store;

import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FailedReadException;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.LogFiles;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.Spares;
import dev.braidmq.store.paged.FrozenPages;
import dev.braidmq.store.paged.Paging;
import dev.braidmq.store.space.FolderSizes;
import dev.braidmq.store.space.Headroom;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what the maintenance thread does next: a checkpoint before a spare, and a spare before reclamation. Owned by
 * the engine thread, and counts time in ticks. One job runs at a time, and reports back here.
 */
final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final int TICKS_PER_SECOND = 1000 / Store.TICK_MILLIS;
    private static final int CHECKPOINT_TICKS = 10 * TICKS_PER_SECOND;

    /** A slice of marking takes about 10 ms, so a rest of this many ticks for each keeps it near 5% of a core. */
    private static final int REST_TICKS_PER_SLICE = 2;

    /** Runs on the maintenance thread, and returns what to do on the engine thread afterwards. */
    private interface Job {
        Runnable run() throws IOException;
    }

    private record Frozen(
            Checkpoint checkpoint, List<? extends Recordable> records, FrozenPages pages, long deferredEntries) {}

    final Backups backups;

    private final Folder folder;
    private final LogFiles files;
    private final Spares spares;
    private final FreeSpace space;
    private final Index index;
    private final Paging paging;
    private final StoreOptions options;
    private final StoreThreads threads;
    private final Problems problems;
    private final Damaged.Handler onDamage;
    private final DamageReach reach;
    private final Checkpoints checkpoints;
    private final Runnable onProgress;
    private final Consumer<Throwable> onFailure;

    private long tick;
    private boolean busy;
    private boolean stopping;
    private long retryAtTick;

    private long nextNumber;
    private @Nullable Frozen waiting;
    private boolean checkpointing;
    private boolean isWritingCheckpoint;
    private long newestAddress;
    private long renewAddress;
    private long frozenAtTick;
    private long residentAfterCheckpoint;
    private boolean filesAwaitDeletion;

    private boolean retiringWasSkipped = true;
    private boolean checkpointLackedRoom;
    private Checkpoints.@Nullable Kept older;

    private boolean passWanted;
    private long passAtTick;
    private long readAgainAtTick;
    private long sweepAtTick;
    private int markSlices;
    private long passNumber;
    private long passAddress;
    private FolderSizes.Marked marked = FolderSizes.Marked.NOTHING;
    private @Nullable Reclamation pass;
    private Checkpoints.@Nullable Kept beingMarked;

    Maintenance(
            Recovery recovered,
            Spares spares,
            FreeSpace space,
            StoreOptions options,
            StoreThreads threads,
            Problems problems,
            KnownDamage damage,
            Runnable onProgress,
            Consumer<Throwable> onFailure) {
        this.folder = recovered.folder();
        this.files = recovered.files();
        this.index = recovered.index();
        this.paging = index.paged().paging();
        this.spares = spares;
        this.space = space;
        this.options = options;
        this.threads = threads;
        this.problems = problems;
        this.onDamage = damage.reporter(threads.engine());
        this.reach = new DamageReach(onDamage, problems, index.paged().damage());
        this.onProgress = onProgress;
        this.onFailure = onFailure;
        Checkpoints.Kept newest = recovered.checkpoint();
        this.checkpoints = new Checkpoints(folder, options, onDamage, problems, newest);
        this.backups = new Backups(folder, files, checkpoints, space, threads);
        this.newestAddress = newest == null ? 0 : newest.address();
        this.nextNumber = recovered.nextFileNumber();
    }

    void tick() {
        if (++tick % TICKS_PER_SECOND == 0) {
            paging.secondPassed();
        }
    }

    /** From now on only the last checkpoints are written. */
    void stop() {
        stopping = true;
    }

    /** Has both kept checkpoints taken at an address or beyond, as soon as the log gets there. */
    void renewCheckpoints(long address) {
        renewAddress = address;
    }

    boolean isIdle() {
        return !busy && !checkpointing;
    }

    long olderAddress() {
        return older == null ? 0 : older.address();
    }

    FolderSizes.Marked marked() {
        return marked;
    }

    /** Whether entries or pages are piling up in memory faster than checkpoints write them. */
    boolean isBehind() {
        long maxEntries = 3L * options.tailEntries() / (index.isCrowded(options.tailEntries()) ? 2 : 1);
        return index.residentEntries() - residentAfterCheckpoint > maxEntries || paging.isBehind();
    }

    /** Whether every client must wait until pages have been written, or their files have given space back. */
    boolean isWaitingForPages() {
        return paging.isStuck() || (paging.hasMoreToRetire() && space.headroom() == Headroom.RESERVE);
    }

    /** Whether to take a checkpoint now, given the address after the last record. */
    boolean wantsCheckpoint(long changedAddress) {
        if (checkpointing || tick < retryAtTick) {
            return false;
        }
        if (olderAddress() < renewAddress && renewAddress <= changedAddress) {
            return true;
        }
        if (stopping) {
            return newestAddress < changedAddress;
        }
        // A large state is written less often, so that checkpoints stay a small part of all that is written.
        long intervalBytes = Math.max(options.checkpointBytes(), 8 * space.checkpoints.newestBytes());
        if (changedAddress - newestAddress >= intervalBytes
                || index.residentEntries() - residentAfterCheckpoint > options.tailEntries()
                || paging.wantsCheckpoint()
                || (paging.hasMoreToRetire() && (space.isLow() || tick - frozenAtTick >= TICKS_PER_SECOND))
                || space.wantsCheckpoint()
                || (olderAddress() < changedAddress && space.isAheadOfReclamation())) {
            return true;
        }
        // Space comes back only once both checkpoints have seen a change, so an idle store takes two more.
        boolean stale = older == null || older.address() < changedAddress || filesAwaitDeletion;
        return stale && tick - frozenAtTick >= (space.isLow() ? TICKS_PER_SECOND : CHECKPOINT_TICKS);
    }

    /** Freezes the state, which must be that at the position. It is written once the position is durable. */
    void beginCheckpoint(LogPosition position, StateMachine machine) {
        // Taking a snapshot may write to the paged map what the state machine had kept back.
        List<? extends Recordable> records = machine.snapshot();
        FrozenPages pages = paging.freeze();
        Checkpoint checkpoint = new Checkpoint(
                nextNumber++, position, index.pinned(), List.of(), index.freeze(options.tailEntries()), pages.image());
        waiting = new Frozen(checkpoint, records, pages, index.deferredEntries());
        checkpointing = true;
        frozenAtTick = tick;
        space.checkpoints.frozen();
    }

    /** Starts the next job, if there is one and none is running. */
    void advance(long durableAddress) {
        backups.advance(durableAddress);
        if (busy) {
            return;
        }
        if (waiting != null && waiting.checkpoint.position().address() <= durableAddress) {
            writeCheckpoint(waiting);
        } else if (stopping || tick < retryAtTick) {
            return;
        } else if (wantsSpare()) {
            submit(() -> {
                spares.create();
                return () -> {};
            });
        } else if (spares.count() > Spares.RESERVE && space.isLow()) {
            submit(() -> {
                spares.deleteSurplus();
                return () -> {};
            });
        } else if (backups.isHolding()) {
            return;
        } else if (pass != null) {
            if (tick >= sweepAtTick) {
                stepPass(pass);
            }
        } else if (passWanted && older != null && tick >= readAgainAtTick && (tick >= passAtTick || space.isLow())) {
            beginPass(older);
        }
    }

    private boolean wantsSpare() {
        return spares.count() < Spares.RESERVE
                && space.polledBytes() >= 2L * options.segmentBytes() + space.checkpoints.neededBytes();
    }

    private void writeCheckpoint(Frozen frozen) {
        waiting = null;
        Checkpoints.Kept marking = beingMarked;
        FrozenPages.Effort effort = new FrozenPages.Effort(
                pageBytesToCopy(), space.isLow(), paging.hasMoreToRetire() || retiringWasSkipped);
        isWritingCheckpoint = true;
        submit(() -> {
            Checkpoints.Written written =
                    checkpoints.write(frozen.checkpoint, frozen.records, frozen.pages, effort, marking);
            long tailEntries = frozen.checkpoint.sequences().stream()
                    .mapToLong(image -> image.tail() == null ? 0 : image.tail().count())
                    .sum();
            return () -> {
                index.install(written.pages());
                paging.install(frozen.pages);

                retiringWasSkipped = effort.copyBytes() == 0;
                checkpointLackedRoom = false;
                isWritingCheckpoint = false;
                checkpointing = false;
                newestAddress = frozen.checkpoint.position().address();
                residentAfterCheckpoint = tailEntries - frozen.deferredEntries;
                space.checkpoints.written(written.sizeBytes());
                filesAwaitDeletion = written.retiredFiles()
                        || (marking != null && !marking.indexFiles().isEmpty());
                older = written.older();
                passWanted = true;
            };
        });
    }

    /** Copying as much as has changed frees at least that much. A checkpoint that found no room tries again without. */
    private long pageBytesToCopy() {
        long wantedBytes = Math.max(2L * options.segmentBytes(), paging.unwrittenBytes());
        return checkpointLackedRoom || stopping ? 0 : Math.max(1, Math.min(wantedBytes, space.leftBytes() / 4));
    }

    private void beginPass(Checkpoints.Kept from) {
        passWanted = false;
        markSlices = 0;
        passAddress = from.address();
        long number = ++passNumber;
        submit(() -> {
            Checkpoint checkpoint;
            try {
                checkpoint = Checkpoint.readRoots(folder, from.fileName());
            } catch (IOException e) {
                throw e instanceof DamageException ? e : new FailedReadException(e);
            }
            Reclamation begun = new Reclamation(folder, files, spares, options, onDamage, reach, checkpoint, number);
            return () -> {
                pass = begun;
                beingMarked = from;
            };
        });
    }

    private void stepPass(Reclamation running) {
        boolean spaceIsLow = space.isLow();
        submit(() -> {
            Reclamation.Next next = running.step(spaceIsLow);
            FolderSizes.Marked found = running.marked();
            return () -> {
                marked = found != null ? found : marked;
                switch (next) {
                    case MARK -> markSlices++;
                    case SWEEP -> {
                        beingMarked = null;
                        sweepAtTick = tick + 1;
                    }

                    case DONE, ANOTHER_PASS -> {
                        passWanted |= next == Reclamation.Next.ANOTHER_PASS;
                        endPass();
                    }
                }
            };
        });
    }

    private void endPass() {
        pass = null;
        space.reclaimed(passAddress);
        beingMarked = null;
        passAtTick = tick + (long) REST_TICKS_PER_SLICE * Math.max(0, markSlices - 1);
    }

    private void submit(Job job) {
        busy = true;
        threads.maintenance().execute(() -> {
            try {
                Runnable then = attempt(job);
                threads.engine().execute(() -> {
                    busy = false;
                    then.run();
                    onProgress.run();
                });
            } catch (IOException | RuntimeException e) {
                threads.engine().execute(() -> onFailure.accept(e));
            }
        });
    }

    /** A full disk, or what cannot be read, ends the job, which has then changed nothing. Any other error is fatal. */
    private Runnable attempt(Job job) throws IOException {
        try {
            return job.run();
        } catch (DiskFullException e) {
            LOG.warn("{}; trying again shortly", e.getMessage());
            boolean spareWent = spares.sacrifice();
            boolean olderWent = !spareWent && checkpoints.sacrificeOlder();
            return () -> {
                if (olderWent) {
                    older = null;
                    space.checkpoints.olderDeleted();
                } else if (!spareWent) {
                    space.reclamationFailed();
                }
                retryAtTick = tick + (spareWent || olderWent ? 1 : TICKS_PER_SECOND);
                if (isWritingCheckpoint) {
                    isWritingCheckpoint = false;
                    checkpointLackedRoom = true;

                    paging.thaw();
                }
                checkpointing = waiting != null;
                passWanted = true;
                endPass();
            };
        } catch (DamageException e) {
            problems.report(e);
            return this::endPass;
        } catch (FailedReadException e) {
            problems.report(e);
            return () -> {
                passWanted = true;
                readAgainAtTick = tick + TICKS_PER_SECOND;
                endPass();
            };
        }
    }
}
