package dev.braidmq.store;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.log.LogTail;
import dev.braidmq.store.log.Spares;
import dev.braidmq.store.space.CheckpointRoom;
import dev.braidmq.store.space.Headroom;
import dev.braidmq.store.space.Watermarks;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the disk's free space against the {@link Watermarks}. Owned by the engine thread, which never asks the disk
 * itself. What has been logged since the last answer counts as taken, so no burst slips through between two polls.
 */
final class FreeSpace {
    private static final Logger LOG = LoggerFactory.getLogger(FreeSpace.class);

    final CheckpointRoom checkpoints;

    private final Disk disk;
    private final Spares spares;
    private final LogTail tail;
    private final StoreOptions options;
    private final StoreThreads threads;
    private final Watermarks marks;
    private long polledBytes;

    /** How far the log had been written when the disk was asked. */
    private long polledAddress;

    /** Where the log was when it entered the reserve, or how far reclamation has got since. */
    private long reclaimedAddress;

    private boolean polling;
    private Headroom logged = Headroom.AMPLE;

    FreeSpace(
            Disk disk,
            Spares spares,
            LogTail tail,
            CheckpointRoom checkpoints,
            StoreOptions options,
            StoreThreads threads)
            throws IOException {
        this.disk = disk;
        this.spares = spares;
        this.tail = tail;
        this.checkpoints = checkpoints;
        this.options = options;
        this.threads = threads;
        this.marks = Watermarks.of(options.freeMinBytes(), options.segmentBytes(), options.replicated());
        this.polledBytes = disk.freeBytes();
        this.polledAddress = tail.endAddress();
        this.reclaimedAddress = polledAddress;
    }

    Headroom headroom() {
        return isInReserve() ? Headroom.RESERVE : isLow() ? Headroom.LOW : Headroom.AMPLE;
    }

    boolean isLow() {
        return freeBytes() < neededBytes() || spares.isDiskFull();
    }

    long polledBytes() {
        return polledBytes;
    }

    /** Returns how much may be logged before checkpoints lack room. It is negative once they do. */
    long leftBytes() {
        return freeBytes() - marks.bottomBytes() - checkpoints.neededBytes();
    }

    /** Returns the free space below which publishers are blocked. */
    long neededBytes() {
        long leastBytes = spares.isDiskFull() ? 2L * options.segmentBytes() : 0;
        return Math.max(Math.max(options.freeMinBytes(), leastBytes), marks.lowBytes() + checkpoints.neededBytes());
    }

    long reserveBytes() {
        return marks.reserveBytes() + checkpoints.neededBytes();
    }

    /** Whether the guess at the next checkpoint's size may soon block publishers, so that it is better to take it. */
    boolean wantsCheckpoint() {
        long guessedBytes = checkpoints.guessedBytes();
        return guessedBytes > options.segmentBytes() / 2
                && guessedBytes > freeBytes() - marks.lowBytes() - checkpoints.neededBytes();
    }

    /**
     * Whether the log has taken half of the reserve since reclamation last caught up. Consuming and deleting log garbage
     * too, and a client that does so in a loop must not outrun what gives it back.
     */
    boolean isAheadOfReclamation() {
        long aheadBytes = tail.endAddress() - reclaimedAddress;
        if (aheadBytes < options.batchBytes()) {
            return false;
        }
        if (!isInReserve()) {
            reclaimedAddress = tail.endAddress();
            return false;
        }
        return aheadBytes > Math.max(options.segmentBytes() / 2, leftBytes());
    }

    /** Hears that reclamation has done what it can below an address. */
    void reclaimed(long address) {
        reclaimedAddress = Math.max(reclaimedAddress, address);
    }

    /** Hears that reclamation can do nothing, so that there is no use in waiting for it. */
    void reclamationFailed() {
        reclaimed(tail.endAddress());
    }

    /** Says what is refused and why, if anything is. */
    @Nullable
    String problem() {
        if (!isLow()) {
            return null;
        }
        return "low on disk space: " + disk.describe("") + " has " + polledBytes + " bytes free and needs "
                + neededBytes() + "; publishers are blocked until space is freed or --disk-free-min is lowered"
                + (isInReserve() ? ", and the rest is kept for consuming and deleting" : "");
    }

    void poll(long writtenAddress, Runnable onAnswer, Consumer<Throwable> onFailure) {
        if (polling) {
            return;
        }
        polling = true;
        threads.reads().execute(() -> {
            try {
                long free = disk.freeBytes();
                if (free >= 2L * options.segmentBytes()) {
                    spares.diskHasRoom();
                }
                threads.engine().execute(() -> {
                    update(free, writtenAddress);
                    onAnswer.run();
                });
            } catch (IOException | RuntimeException e) {
                threads.engine().execute(() -> onFailure.accept(e));
            }
        });
    }

    private void update(long free, long writtenAddress) {
        polling = false;
        polledBytes = free;
        polledAddress = writtenAddress;
        if (headroom() != logged) {
            logged = headroom();
            LOG.warn("{}", isLow() ? problem() : "There is disk space again; publishers go on");
        }
    }

    private boolean isInReserve() {
        return freeBytes() < reserveBytes() || spares.isDiskFull();
    }

    private long freeBytes() {
        return polledBytes - (tail.endAddress() - polledAddress);
    }
}
