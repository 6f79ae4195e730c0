package dev.braidmq.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder of the real file system, locked against other brokers for as long as it is open. */
public final class FileSystemDisk implements Disk {
    /** The JDK copies a heap buffer through a direct one of the same size, and keeps that for the thread's life. */
    private static final int MAX_TRANSFER_BYTES = 1 << 20;

    private final Path folder;
    private final FileStore fileSystem;
    private final FolderLock lock;

    private FileSystemDisk(Path folder, boolean toWrite) throws IOException {
        this.folder = folder;
        this.fileSystem = Files.getFileStore(folder);
        this.lock = FolderLock.acquire(folder, toWrite);
    }

    /** Opens a folder, making it for its owner alone if need be. */
    public static FileSystemDisk toWrite(Path folder) throws IOException {
        createDurably(folder.toAbsolutePath().normalize(), true);
        return new FileSystemDisk(folder, true);
    }

    /** Opens a folder that the caller will only read, which may be on read-only media. */
    public static FileSystemDisk toRead(Path folder) throws IOException {
        return new FileSystemDisk(folder, false);
    }

    /** Whether a file may have a hard link elsewhere. Java cannot count links on Windows, so there any file may. */
    public static boolean isShared(Path file) throws IOException {
        return !file.getFileSystem().supportedFileAttributeViews().contains("unix")
                || (Integer) Files.getAttribute(file, "unix:nlink") > 1;
    }

    private static void createDurably(Path folder, boolean ownerOnly) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent, false);
            if (ownerOnly) {
                OwnerOnly.createFolder(folder);
            } else {
                Files.createDirectories(folder);
            }
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        try {
            FileOperations.syncFolder(folder);
        } catch (IOException e) {
            throw new IOException("cannot sync " + folder + ": " + e.getMessage(), e);
        }
    }

    @Override
    public DiskFile create(String name) throws IOException {
        try {
            return new OpenFile(name, OwnerOnly.open(folder.resolve(name), CREATE, TRUNCATE_EXISTING, READ, WRITE));
        } catch (IOException e) {
            throw isOutOfSpace(e) ? new DiskFullException(describe(name), e) : e;
        }
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return new OpenFile(name, FileChannel.open(folder.resolve(name), READ, WRITE));
    }

    @Override
    public DiskFile openToRead(String name) throws IOException {
        return new OpenFile(name, FileChannel.open(folder.resolve(name), READ));
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public long sizeBytes(String name) throws IOException {
        return Files.size(folder.resolve(name));
    }

    @Override
    public long usedBytes(String name) {
        return usedBytes(folder.resolve(name));
    }

    /** What has gone meanwhile, or is not the broker's to list, counts as nothing. */
    private static long usedBytes(Path path) {
        if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            return path.toFile().length();
        }
        String[] names = path.toFile().list();
        return names == null
                ? 0
                : Stream.of(names)
                        .mapToLong(name -> usedBytes(path.resolve(name)))
                        .sum();
    }

    @Override
    public void rename(String from, String to) throws IOException {
        FileOperations.rename(folder.resolve(from), folder.resolve(to));
    }

    @Override
    public void delete(String name) throws IOException {
        FileOperations.delete(folder.resolve(name));
    }

    @Override
    public void syncFolder() throws IOException {
        sync(folder);
    }

    @Override
    public boolean isShared(String name) throws IOException {
        return isShared(folder.resolve(name));
    }

    @Override
    public long freeBytes() throws IOException {
        return fileSystem.getUsableSpace();
    }

    @Override
    public String describe(String name) {
        return folder.resolve(name).toString();
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** Java gives no errno, and the message may be translated, so the free space is the second witness. */
    private boolean isOutOfSpace(IOException error) throws IOException {
        String message = String.valueOf(error.getMessage());
        return message.contains("No space left")
                || message.contains("quota exceeded")
                || message.contains("not enough space")
                || freeBytes() == 0;
    }

    private final class OpenFile implements DiskFile {
        private final String name;
        private final FileChannel channel;

        OpenFile(String name, FileChannel channel) {
            this.name = name;
            this.channel = channel;
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            try {
                for (long at = position; into.hasRemaining(); ) {
                    int count = channel.read(nextPart(into), at);
                    if (count < 0) {
                        return;
                    }
                    into.position(into.position() + count);
                    at += count;
                }
            } catch (IOException e) {
                throw failed("read", e);
            }
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            try {
                for (long at = position; from.hasRemaining(); ) {
                    int count = channel.write(nextPart(from), at);
                    from.position(from.position() + count);
                    at += count;
                }
            } catch (IOException e) {
                throw isOutOfSpace(e) ? new DiskFullException(describe(name), e) : failed("write", e);
            }
        }

        private static ByteBuffer nextPart(ByteBuffer buffer) {
            return buffer.slice(buffer.position(), Math.min(buffer.remaining(), MAX_TRANSFER_BYTES));
        }

        @Override
        public void sync() throws IOException {
            try {
                channel.force(false);
            } catch (IOException e) {
                throw failed("sync", e);
            }
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            channel.truncate(sizeBytes);
        }

        @Override
        public long sizeBytes() throws IOException {
            return channel.size();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }

        private IOException failed(String action, IOException cause) {
            return new IOException("cannot " + action + " " + describe(name) + ": " + cause.getMessage(), cause);
        }
    }
}
