package dev.braidmq.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Keeps other brokers out of a folder.
 *
 * <p>POSIX drops a process's lock when the process closes any descriptor of the file, so a second broker in this JVM
 * must be turned away before it opens one. A system property does that, since it is shared across class loaders.
 */
final class FolderLock implements Closeable {
    private final String claim;
    private @Nullable FileChannel channel;

    private FolderLock(String claim) {
        this.claim = claim;
    }

    static FolderLock acquire(Path folder, boolean toWrite) throws IOException {
        String claim = "dev.braidmq.locked:" + folder.toRealPath();
        if (System.getProperties().putIfAbsent(claim, "true") != null) {
            throw new FolderLockedException(folder);
        }
        FolderLock lock = new FolderLock(claim);
        try {
            Path file = folder.resolve("lock");
            if (toWrite || Files.exists(file)) {
                lock.channel = toWrite ? OwnerOnly.open(file, CREATE, WRITE) : FileChannel.open(file, READ);
                if (lock.channel.tryLock(0, Long.MAX_VALUE, !toWrite) == null) {
                    throw new FolderLockedException(folder);
                }
            }
            return lock;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            System.clearProperty(claim);
        }
    }
}
