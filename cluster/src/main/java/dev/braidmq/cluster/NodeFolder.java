package dev.braidmq.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.RaftContext;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileOperations;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.disk.OwnerOnly;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a member keeps beside its store, in {@code cluster/}. Owned by the node's thread.
 *
 * <pre>
 * mark       the {@link SnapshotPoint} from which Ratis's log is read; a folder that has one is a cluster's
 * raft/      Ratis's log, term and vote, and in "id" the voter's id, which must not outlive them
 * incoming/  a copy on its way in. Its mark is written last, as "ready", and is "moving" once the old data is gone
 * </pre>
 */
final class NodeFolder {
    private static final String WAY_OUT = "; empty this node's data folder, and it will copy the others' data";

    private final Disk disk;
    private final FormatRange formats;
    private final Path dataDir;
    private final Path home;
    private final Path incoming;
    private final String voterId;
    private volatile @Nullable SnapshotPoint point;

    /** Opens or makes it, and finishes taking in a copy if a crash came in between. */
    NodeFolder(Disk disk, FormatRange formats, Path dataDir, String name) throws IOException {
        this.disk = disk;
        this.formats = formats;
        this.dataDir = dataDir;
        this.home = dataDir.resolve("cluster");
        this.incoming = home.resolve("incoming");
        OwnerOnly.createFolder(home);
        OwnerOnly.createFolder(raft());
        FileOperations.syncFolder(home);
        FileOperations.syncFolder(dataDir);
        Path idFile = raft().resolve("id");
        if (!Files.exists(idFile)) {
            write(idFile, Voter.newId(name).getBytes(StandardCharsets.UTF_8));
        }
        this.voterId = new String(Files.readAllBytes(idFile), StandardCharsets.UTF_8);
        if (!Voter.nameOf(voterId).equals(name)) {
            throw new ClusterException(dataDir + " belongs to node " + Voter.nameOf(voterId)
                    + "; pass that as --node-id, or pass --data-dir with another folder");
        }
        finishInstalling();
    }

    /** Opens it whichever node it belongs to, or returns null if there is none. */
    static @Nullable NodeFolder ofAnyNode(Disk disk, Path dataDir) throws IOException {
        Path idFile = dataDir.resolve("cluster/raft/id");
        return Files.exists(idFile)
                ? new NodeFolder(disk, FormatRange.CURRENT, dataDir, Voter.nameOf(Files.readString(idFile)))
                : null;
    }

    /** Deletes it and leaves the store. It goes in one step, since no part of it is sound without the others. */
    void remove() throws IOException {
        Path left = dataDir.resolve("cluster.left");
        deleteAll(left);
        move(home, left);
        deleteAll(left);
    }

    String voterId() {
        return voterId;
    }

    Path raft() {
        return home.resolve("raft");
    }

    /** Returns null until the node has a cluster's data. Any thread may ask. */
    @Nullable
    SnapshotPoint snapshotPoint() {
        return point;
    }

    /** Returns 0 until the node has a cluster's data. Any thread may ask. */
    long clusterId() {
        SnapshotPoint known = point;
        return known == null ? 0 : known.clusterId();
    }

    void setSnapshotPoint(SnapshotPoint next) throws IOException {
        write(home.resolve("mark"), next.encode());
        point = next;
    }

    /** Makes sure that the store is there and is the snapshot's. A new cluster's first is made here. */
    void prepareStore(SnapshotPoint from) throws IOException {
        if (!Folder.holdsData(disk) && from.address() == 0) {
            Folder.create(disk, from.clusterId(), formats);
        } else if (!Folder.holdsData(disk) || storeId() != from.clusterId()) {
            throw unusable("its log is missing or is another cluster's");
        }
    }

    /** Whether an earlier release could still run on the store. */
    boolean isOfOlderFormat() throws IOException {
        return Folder.holdsData(disk) && Folder.open(disk, formats).isOfOlderFormat();
    }

    boolean holdsStore() throws IOException {
        return Folder.holdsData(disk);
    }

    long storeId() throws IOException {
        return Folder.open(disk, formats).id();
    }

    /** Returns the format level of the store, which is closed, or 0 if there is none. */
    int readFormatLevel() throws IOException {
        try {
            return holdsStore() ? Folder.open(disk, formats).level() : 0;
        } catch (DamageException e) {
            // Opening the store reports it, with the way out.
            return 0;
        }
    }

    /** Any thread may ask. */
    boolean hasSpaceFor(long sizeBytes) throws IOException {
        return disk.freeBytes() >= sizeBytes;
    }

    /** Starts Ratis on what it has logged here since a snapshot. */
    Raft startRatis(InetSocketAddress address, SnapshotPoint snapshot, RaftContext context) throws ClusterException {
        try {
            return Raft.start(raft(), voterId, address, snapshot.entryId(), snapshot.voters(), context);
        } catch (IOException e) {
            throw unusable(String.valueOf(e.getMessage()));
        }
    }

    ClusterException unusable(String why) {
        return new ClusterException(dataDir + " cannot be used: " + why + WAY_OUT);
    }

    /** Returns an empty place for a copy. */
    Disk beginCopy() throws IOException {
        dropCopy();
        return FileSystemDisk.toWrite(incoming);
    }

    void dropCopy() throws IOException {
        deleteAll(incoming);
    }

    /** Puts a copy, all of which is synced, in place of the store and of Ratis's log. Neither may be open. */
    void install(SnapshotPoint copied) throws IOException {
        FileOperations.syncFolder(incoming);
        write(incoming.resolve("ready"), copied.encode());
        finishInstalling();
    }

    static boolean isOfStore(String name) {
        return Arrays.stream(FileKind.values()).anyMatch(kind -> kind.matches(name));
    }

    private void finishInstalling() throws IOException {
        if (Files.exists(incoming.resolve("ready"))) {
            for (String name : disk.list()) {
                if (isOfStore(name)) {
                    disk.delete(name);
                }
            }
            disk.syncFolder();
            Raft.dropLog(raft());
            move(incoming.resolve("ready"), incoming.resolve("moving"));
        }
        if (Files.exists(incoming.resolve("moving"))) {
            for (String name : namesIn(incoming)) {
                if (isOfStore(name)) {
                    FileOperations.rename(incoming.resolve(name), dataDir.resolve(name));
                }
            }
            disk.syncFolder();
            move(incoming.resolve("moving"), home.resolve("mark"));
            FileOperations.syncFolder(incoming);
        }
        dropCopy();
        try {
            Path file = home.resolve("mark");
            point = Files.exists(file) ? SnapshotPoint.decode(Files.readAllBytes(file)) : null;
        } catch (IllegalArgumentException e) {
            throw unusable("cluster/mark is damaged");
        }
    }

    private static void deleteAll(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (String name : namesIn(path)) {
                deleteAll(path.resolve(name));
            }
        }
        FileOperations.delete(path);
    }

    private static List<String> namesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        Path temporary = file.resolveSibling(file.getFileName() + ".new");
        try (FileChannel channel = OwnerOnly.open(temporary, CREATE, TRUNCATE_EXISTING, WRITE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                channel.write(rest);
            }
            channel.force(true);
        }
        move(temporary, file);
    }

    private static void move(Path from, Path to) throws IOException {
        FileOperations.rename(from, to);
        FileOperations.syncFolder(Objects.requireNonNull(to.getParent()));
    }
}
