package dev.braidmq.store.log;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Files whose blocks are already written, waiting to become segments.
 *
 * <p>A few are the reserve: they take what the engine has decided when the disk turns out to be full, and keep
 * acknowledgements flowing after that. The surplus serves speed, as a sync over written blocks changes no metadata.
 *
 * <p>The journal takes files and the maintenance thread adds them. No I/O is done under the lock.
 */
public final class Spares {
    public static final int RESERVE = 3;

    private static final int MAX_FILES = 8;

    private final Folder folder;
    private final int segmentBytes;
    private final ArrayDeque<String> names = new ArrayDeque<>();
    private long nextNumber;
    private volatile int count;
    private volatile boolean diskFull;

    /** Takes stock of the spares in a folder. */
    public Spares(Folder folder, int segmentBytes) throws IOException {
        this.folder = folder;
        this.segmentBytes = segmentBytes;
        for (String name : FileKind.SPARE.among(folder.disk().list())) {
            nextNumber = FileKind.number(name) + 1;
            if (canServe(name)) {
                add(name);
            } else {
                folder.disk().delete(name);
            }
        }
    }

    public int count() {
        return count;
    }

    /** Whether a write has met a full disk, and no room has been seen since. */
    public boolean isDiskFull() {
        return diskFull;
    }

    public void diskHasRoom() {
        diskFull = false;
    }

    boolean areExhausted() {
        return diskFull && count == 0;
    }

    @Nullable
    String takeSurplus() {
        return takeAbove(RESERVE);
    }

    @Nullable
    String takeReserve() {
        diskFull = true;
        return takeAbove(0);
    }

    /**
     * Frees a spare's space for a checkpoint or a compaction that met a full disk, and returns whether it could. The last
     * is kept for the log.
     */
    public boolean sacrifice() throws IOException {
        diskFull = true;
        return deleteAbove(1);
    }

    /** Deletes a spare that only serves speed, if there is one. */
    public void deleteSurplus() throws IOException {
        deleteAbove(RESERVE);
    }

    /** Writes one more spare. */
    public void create() throws IOException {
        String name = FileKind.SPARE.fileName(nextNumber++);
        folder.write(name, FileKind.SPARE, 0, file -> {
            FileAppender out = new FileAppender(file, FileHeader.BYTES);
            ByteBuffer zeros = ByteBuffer.allocate(Math.min(segmentBytes, 1 << 16));
            while (out.position() < segmentBytes) {
                out.append(zeros.limit((int) Math.min(zeros.capacity(), segmentBytes - out.position())));
            }
            out.flush();
        });
        add(name);
    }

    /** Keeps a log file that no reader holds any more as a spare, or deletes it. */
    public void recycle(LogFile file, boolean spaceIsLow) throws IOException {
        Disk disk = folder.disk();
        if (file.isPack() || count >= (spaceIsLow ? RESERVE : MAX_FILES) || !canServe(file.name())) {
            disk.delete(file.name());
            return;
        }
        String name = FileKind.SPARE.fileName(nextNumber++);
        disk.rename(file.name(), name);
        disk.syncFolder();
        add(name);
    }

    private boolean deleteAbove(int keep) throws IOException {
        String name = takeAbove(keep);
        if (name != null) {
            folder.disk().delete(name);
        }
        return name != null;
    }

    private boolean canServe(String name) throws IOException {
        return folder.disk().sizeBytes(name) >= segmentBytes / 4 * 3L
                && !folder.disk().isShared(name);
    }

    private synchronized void add(String name) {
        names.add(name);
        count = names.size();
    }

    private synchronized @Nullable String takeAbove(int keep) {
        String name = names.size() > keep ? names.poll() : null;
        count = names.size();
        return name;
    }
}
