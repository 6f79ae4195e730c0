package dev.braidmq.cluster.raft;

import dev.braidmq.store.disk.FileOperations;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.disk.OwnerOnly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The folder with Ratis's log, term and vote. It need not exist yet, and is changed only while Ratis is stopped. */
record LogFolder(Path path) {
    private static final int PIECE_BYTES = 64 << 10;
    private static final String OPEN = "log_inprogress_\\d+";
    private static final String CLOSED = "log_\\d+-\\d+";

    /** Puts right what a crash or a copy by hard links left, for a Ratis that is to start after a snapshot's index. */
    void prepare(long snapshotIndex) throws IOException {
        finishRolling();
        finishPurging(snapshotIndex);
        for (Path segment : segments()) {
            if (isOpen(segment) || lastIndexOf(segment) > snapshotIndex) {
                unshare(segment);
            }
        }
        syncOpenSegment();
    }

    /** Returns the segments, oldest first. */
    List<Path> segments() throws IOException {
        return list(OPEN + "|" + CLOSED).stream()
                .sorted(Comparator.comparingLong(LogFolder::firstIndexOf))
                .toList();
    }

    /** Makes all that Ratis has created, renamed and deleted here survive a power cut, and restricts what is new. */
    void sync() throws IOException {
        restrict();
        FileOperations.syncFolder(path);
    }

    /** Ratis makes its files as the umask says. Until this runs, the folders around them keep other users out. */
    void restrict() throws IOException {
        OwnerOnly.restrictAll(path);
    }

    /** A power cut may keep a new segment and lose the renaming of the one before, which Ratis would not load. */
    private void finishRolling() throws IOException {
        List<Path> segments = segments();
        for (int i = 0; i + 1 < segments.size(); i++) {
            long first = firstIndexOf(segments.get(i));
            long last = firstIndexOf(segments.get(i + 1)) - 1;
            if (isOpen(segments.get(i)) && first <= last) {
                FileOperations.rename(segments.get(i), path.resolve("log_" + first + "-" + last));
            }
        }
    }

    /** A power cut may undo some of a purge's deletions and not others. Ratis would not load a log with a gap. */
    private void finishPurging(long snapshotIndex) throws IOException {
        List<Path> segments = segments();
        boolean isBeforeGap = false;
        for (int i = segments.size() - 2; i >= 0; i--) {
            long next = firstIndexOf(segments.get(i + 1));
            isBeforeGap |= lastIndexOf(segments.get(i)) + 1 < next && next <= snapshotIndex + 1;
            if (isBeforeGap) {
                FileOperations.delete(segments.get(i));
            }
        }
    }

    /** Ratis appends to a segment and cuts it in place, which must not reach another folder's link to it. */
    private void unshare(Path segment) throws IOException {
        if (FileSystemDisk.isShared(segment)) {
            Path copy = Files.copy(segment, path.resolve("segment.new"), StandardCopyOption.REPLACE_EXISTING);
            FileOperations.syncFile(copy);
            FileOperations.rename(copy, segment);
        }
    }

    /** Ratis takes all that it finds for synced, though a process may have died between a write and its sync. */
    private void syncOpenSegment() throws IOException {
        for (Path segment : list(OPEN)) {
            try (FileChannel file = FileChannel.open(segment, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                rewrite(file);
                file.force(true);
            }
        }
        if (Files.isDirectory(path)) {
            sync();
        }
    }

    /** Deletes the members and then the entries, oldest first, so that a crash leaves no gap between segments. */
    void dropLog() throws IOException {
        List<Path> files = new ArrayList<>(segments());
        files.addAll(0, list("raft-meta\\.conf"));
        for (Path file : files) {
            FileOperations.delete(file);
            FileOperations.syncFolder(path);
        }
    }

    private static boolean isOpen(Path segment) {
        return segment.getFileName().toString().matches(OPEN);
    }

    /** Returns the first index of a segment that is open. */
    private static long lastIndexOf(Path segment) {
        return Long.parseLong(segment.getFileName().toString().replaceAll("^.*\\D", ""));
    }

    private static long firstIndexOf(Path segment) {
        return Long.parseLong(segment.getFileName().toString().replaceAll("^\\D+|-\\d+$", ""));
    }

    /** After a failed sync the kernel serves bytes from its cache that it will never write unless dirtied again. */
    private static void rewrite(FileChannel file) throws IOException {
        ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
        for (long position = 0; file.read(piece.clear(), position) > 0; ) {
            piece.flip();
            while (piece.hasRemaining()) {
                position += file.write(piece, position);
            }
        }
    }

    private List<Path> list(String pattern) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(path)) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .toList();
        }
    }
}
