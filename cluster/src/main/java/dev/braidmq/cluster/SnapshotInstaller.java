package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Takes another node's store in place of this one's. It runs on the node's thread, while Ratis is stopped. */
final class SnapshotInstaller {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotInstaller.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private record File(String name, long sizeBytes) {}

    private final ClusterOptions options;
    private final NodeFolder folder;
    private final LocalNode local;
    private final PeerMonitor peers;
    private String lastComplaint = "";

    SnapshotInstaller(ClusterOptions options, NodeFolder folder, LocalNode local, PeerMonitor peers) {
        this.options = options;
        this.folder = folder;
        this.local = local;
        this.peers = peers;
    }

    /**
     * Tries once, and says whether the node now has the copy. Until all of it has come, nothing is changed.
     *
     * @param last the end of the log that the copy replaces, or null if there is none
     */
    boolean copyFrom(Member source, @Nullable EntryId last) throws IOException {
        boolean isEmpty = peers.lastProgressOf(source.name()).address() == 0;
        SnapshotPoint point;
        try (RpcClient client = peers.clientOf(source)) {
            FieldReader listing = WireFields.readerOf(client.call(Rpc.OPEN_SNAPSHOT, new byte[0], TIMEOUT));
            point = SnapshotPoint.decode(listing.bytes());
            // Until it is a member it gets no entries, and without users it could not even say how it is doing.
            if (isEmpty && point.voters().stream().noneMatch(local::is)) {
                throw new RefusedException("the cluster has yet to elect its first leader");
            }
            // Entries beyond the copy may have been acknowledged on the strength of this node's having them.
            if (last != null && last.compareTo(point.entryId()) > 0) {
                throw new IOException("this node's log goes further than the copy");
            }
            fetch(client, source, listing.list(file -> new File(WireFields.read(file), file.number())));
        } catch (IOException e) {
            folder.dropCopy();
            String complaint = String.valueOf(e.getMessage());
            if (!complaint.equals(lastComplaint) && !local.isClosing()) {
                // A source is often busy with another node's copy.
                LOG.atLevel(e instanceof RefusedException ? Level.INFO : Level.WARN)
                        .log("Cannot copy from {} yet: {}", source, complaint);
            }
            lastComplaint = complaint;
            return false;
        }
        folder.install(point);
        LOG.info("Copied the data of {}", source.name());
        lastComplaint = "";
        return true;
    }

    private void fetch(RpcClient client, Member source, List<File> files) throws IOException {
        long totalBytes = files.stream().mapToLong(File::sizeBytes).sum();
        if (!folder.hasSpaceFor(totalBytes + options.neededFreeBytes())) {
            throw new IOException("this disk has no room for a copy of about " + (totalBytes >> 30)
                    + " GiB; free some, or empty this node's data folder");
        }
        LOG.info("Copying {} bytes from {}", totalBytes, source);
        try (Disk disk = folder.beginCopy()) {
            for (File file : files) {
                if (!NodeFolder.isOfStore(file.name)) {
                    throw new IOException("it lists a file that no store has");
                }
                try (DiskFile target = disk.create(file.name)) {
                    fetch(client, file, new FileAppender(target, 0));
                    target.sync();
                }
            }
            // The level may have been raised meanwhile, as that waits only for members.
            Folder.refuseNewerFiles(disk, options.formats());
        }
    }

    private void fetch(RpcClient client, File file, FileAppender out) throws IOException {
        while (out.position() < file.sizeBytes) {
            if (local.isClosing()) {
                throw new InterruptedIOException("the node is stopping");
            }
            FieldWriter request = WireFields.write(new FieldWriter(), file.name)
                    .number(out.position())
                    .number(Math.min(SnapshotSource.MAX_READ_BYTES, file.sizeBytes - out.position()));
            out.append(ByteBuffer.wrap(client.call(Rpc.READ_SNAPSHOT, WireFields.bytesOf(request), TIMEOUT)));
        }
        out.flush();
    }
}
