package dev.braidmq.cluster;

import dev.braidmq.cluster.raft.StoredEntries;
import dev.braidmq.store.OfflineLog;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Makes a stopped member's folder a single node's. What was confirmed last may be only in Ratis's log, so all that the
 * node has there is moved to its own first. That includes what never committed, of which nobody was told either way.
 */
public final class Leaving {
    private Leaving() {}

    /** Returns how many bytes were only in Ratis's log. It can be run again after a crash. */
    public static long run(Disk disk, Path dataDir) throws IOException {
        Folder.refuseNewerFiles(disk);
        NodeFolder folder = NodeFolder.ofAnyNode(disk, dataDir);
        Mark mark = folder == null ? null : folder.mark();
        if (folder == null || mark == null) {
            throw new ClusterException(dataDir + " holds no cluster's data; give the data folder of a stopped node");
        }
        folder.prepareStore(mark);
        long movedBytes;
        try (OfflineLog log = new OfflineLog(disk)) {
            long startAddress = log.end().address();
            if (startAddress < mark.address()) {
                throw new ClusterException(
                        dataDir + " has lost part of its log; use another node's folder or a backup");
            }
            catchUp(log, folder.raft(), mark);
            movedBytes = log.end().address() - startAddress;
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
        folder.remove();
        return movedBytes;
    }

    private static void catchUp(OfflineLog log, Path raft, Mark mark) throws IOException {
        Chain chain = new Chain(mark);
        StoredEntries.readAfter(raft, mark.index(), entry -> {
            Chain.Link link = chain.add(entry, true);
            if (link != null) {
                log.append(link.run().fromAddress(), link.batches());
            }
        });
        log.sync();
    }
}
