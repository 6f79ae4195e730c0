package dev.braidmq.cluster;

import dev.braidmq.cluster.log.RunAssembler;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.StoredEntries;
import dev.braidmq.store.OfflineLog;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Makes a stopped member's folder a single node's. What was confirmed last may be only in Ratis's log, so all that the
 * node has there is moved to its own first. That includes what never committed, of which nobody was told either way.
 */
public final class LeaveCluster {
    private LeaveCluster() {}

    /** Returns how many bytes were only in Ratis's log. It can be run again after a crash. */
    public static long run(Disk disk, Path dataDir) throws IOException {
        Folder.refuseNewerFiles(disk, FormatRange.CURRENT);
        NodeFolder folder = NodeFolder.ofAnyNode(disk, dataDir);
        SnapshotPoint point = folder == null ? null : folder.snapshotPoint();
        if (folder == null || point == null) {
            throw new ClusterException(dataDir + " holds no cluster's data; give the data folder of a stopped node");
        }
        folder.prepareStore(point);
        long movedBytes;
        try (OfflineLog log = new OfflineLog(disk)) {
            long startAddress = log.end().address();
            if (startAddress < point.address()) {
                throw new ClusterException(
                        dataDir + " has lost part of its log; use another node's folder or a backup");
            }
            catchUp(log, folder.raft(), point);
            movedBytes = log.end().address() - startAddress;
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
        folder.remove();
        return movedBytes;
    }

    private static void catchUp(OfflineLog log, Path raft, SnapshotPoint point) throws IOException {
        RunAssembler assembler = new RunAssembler(point);
        StoredEntries.readAfter(raft, point.index(), entry -> {
            RunAssembler.Assembled link = assembler.add(entry, true);
            if (link != null) {
                log.append(link.run().fromAddress(), link.batches());
            }
        });
        log.sync();
    }
}
