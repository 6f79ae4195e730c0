package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Appends batches to the newest segment and starts the next when it is full. Owned by the journal's round at hand.
 *
 * <p>A segment is synced before its successor gets its name, and has a synced header before it gets its own. So only
 * the newest can have a torn tail.
 */
public final class SegmentWriter implements Closeable {
    /** Padding pays for itself if at least so many writes fit in it. */
    private static final int PAD_PARTS = 4;

    private final Folder folder;
    private final LogFiles files;
    private final Spares spares;
    private final int segmentBytes;
    private final ByteBuffer zeros;
    private final SyncTimes syncTimes = new SyncTimes();
    private LogFile segment;
    private DiskFile file;
    private long fileBytes;
    private long endAddress;

    /** Continues the newest segment, which must end at the address. */
    public SegmentWriter(Folder folder, LogFiles files, Spares spares, int segmentBytes, int padBytes, long endAddress)
            throws IOException {
        this.folder = folder;
        this.files = files;
        this.spares = spares;
        this.segmentBytes = segmentBytes;
        this.zeros = ByteBuffer.allocate(padBytes / PAD_PARTS);
        this.endAddress = endAddress;
        this.segment = files.newest();
        this.file = folder.disk().open(segment.name());
        this.fileBytes = file.sizeBytes();
    }

    /** Writes a segment that holds nothing yet. */
    public static LogFile createSegment(Folder folder, long address) throws IOException {
        LogFile segment = LogFile.segment(address);
        folder.write(segment.name(), FileKind.SEGMENT, address, file -> {});
        return segment;
    }

    long endAddress() {
        return endAddress;
    }

    /** Any thread may ask. */
    boolean hasRoom() {
        return !spares.areExhausted();
    }

    /**
     * Writes batches, moving to the reserve if the disk is full. The folder's level is raised to theirs first.
     *
     * @throws DiskFullException if the reserve is used up; the log then ends, synced, at {@link #endAddress}
     */
    public void write(List<Batch> batches) throws IOException {
        // Formats never go back within a log, so the last batch has the highest.
        int format = batches.isEmpty() ? 0 : batches.get(batches.size() - 1).format();
        if (format > folder.level()) {
            raiseLevel(format);
        }
        for (int from = 0; from < batches.size(); ) {
            if (!fits(batches.get(from)) && endAddress > segment.fromAddress()) {
                roll();
            }
            int to = from + 1;
            while (to < batches.size() && fits(batches.get(to))) {
                to++;
            }
            try {
                writeRun(batches.subList(from, to));
                from = to;
            } catch (DiskFullException full) {
                fileBytes = segment.positionOf(endAddress);
                file.truncate(fileBytes);
                file.sync();
                rollToReserve(full);
            }
        }
    }

    public void sync() throws IOException {
        long startNanos = System.nanoTime();
        file.sync();
        syncTimes.add(System.nanoTime() - startNanos);
    }

    public SyncTimes syncTimes() {
        return syncTimes;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Whether a batch is likely to take one write and one sync. Starting a segment takes several. */
    boolean takesAtOnce(Batch batch) {
        return fits(batch) && !spares.isDiskFull();
    }

    /** A spare makes room for the new identity file if need be, since acknowledgements wait behind it. */
    private void raiseLevel(int format) throws IOException {
        file.sync();
        try {
            folder.raiseLevel(format);
        } catch (DiskFullException full) {
            spares.sacrifice();
            folder.raiseLevel(format);
        }
    }

    private boolean fits(Batch batch) {
        return segment.positionOf(batch.endAddress()) <= segmentBytes;
    }

    /** Writes batches with one call for each buffer that they lie in. */
    @SuppressWarnings("ReferenceEquality")
    private void writeRun(List<Batch> batches) throws IOException {
        long position = segment.positionOf(endAddress);
        Batch.Span first = batches.get(0).spans().get(0);
        Batch.Span run = new Batch.Span(first.buffer(), first.start(), first.start());
        for (Batch batch : batches) {
            for (Batch.Span span : batch.spans()) {
                if (span.buffer() == run.buffer()) {
                    run = new Batch.Span(run.buffer(), run.start(), span.end());
                } else {
                    file.write(run.bytes(), position);
                    position += run.end() - run.start();
                    run = span;
                }
            }
        }
        file.write(run.bytes(), position);
        long newEndAddress = batches.get(batches.size() - 1).endAddress();
        if (segment.positionOf(newEndAddress) > fileBytes) {
            fileBytes = segment.positionOf(newEndAddress);
            padAfter(newEndAddress - endAddress);
        }
        endAddress = newEndAddress;
    }

    /**
     * A sync that must also record a file's growth takes twice as long, so a small write grows it by enough for many
     * more. Large ones would lose more by writing everything twice.
     */
    private void padAfter(long writtenBytes) throws IOException {
        if (writtenBytes > zeros.capacity() || spares.isDiskFull()) {
            return;
        }
        long end = fileBytes;
        try {
            for (int part = 0; part < PAD_PARTS && end < segmentBytes; part++) {
                int count = (int) Math.min(zeros.capacity(), segmentBytes - end);
                file.write(zeros.slice(0, count), end);
                end += count;
            }
            fileBytes = end;
        } catch (DiskFullException noRoomToSpare) {
            file.truncate(fileBytes);
        }
    }

    private void roll() throws IOException {
        file.sync();
        String spare = spares.takeSurplus();
        try {
            switchTo(spare == null ? createSegment(folder, endAddress) : adopt(spare));
        } catch (DiskFullException full) {
            rollToReserve(full);
        }
    }

    /** Moves on to space that was set aside before the engine decided anything. */
    private void rollToReserve(DiskFullException full) throws IOException {
        String spare = spares.takeReserve();
        if (spare == null) {
            throw full;
        }
        switchTo(adopt(spare));
    }

    private LogFile adopt(String spare) throws IOException {
        LogFile next = LogFile.segment(endAddress);
        try (DiskFile adopted = folder.disk().open(spare)) {
            adopted.write(folder.newHeader(FileKind.SEGMENT, endAddress).encode(), 0);
            adopted.sync();
        }
        // The spare takes the place of a segment that is still empty, and Windows replaces no file that is open.
        file.close();
        folder.disk().rename(spare, next.name());
        folder.disk().syncFolder();
        return next;
    }

    private void switchTo(LogFile next) throws IOException {
        file.close();
        file = folder.disk().open(next.name());
        fileBytes = file.sizeBytes();
        segment = next;
        files.add(next);
    }
}
