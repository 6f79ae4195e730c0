package dev.braidmq.server;

import dev.braidmq.broker.DataFolder;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cluster.ClusterException;
import dev.braidmq.cluster.LeaveCluster;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.disk.FolderLockedException;
import java.io.IOException;
import java.nio.file.Path;

/** Takes the data folder of a stopped node out of its cluster. */
public final class ClusterExit {
    private ClusterExit() {}

    /** Makes it a single node's, and returns how many bytes of log the node had yet to apply. */
    public static long leave(Path dataDir) throws StartupException {
        if (!DataFolder.isOfCluster(dataDir)) {
            throw new StartupException(
                    dataDir + " belongs to no cluster; give the data folder of a stopped node", null);
        }
        try {
            DataFolder.requireNotRootInAnothers(dataDir);
            try (Disk disk = FileSystemDisk.toWrite(dataDir)) {
                return LeaveCluster.run(disk, dataDir);
            }
        } catch (ClusterException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        } catch (FolderLockedException e) {
            throw new StartupException(e.getMessage() + "; stop it first", e);
        } catch (IOException e) {
            throw new StartupException(
                    dataDir + " cannot leave its cluster (" + StartupException.reason(e)
                            + "); fix that, or use another node's folder or a backup",
                    e);
        }
    }
}
