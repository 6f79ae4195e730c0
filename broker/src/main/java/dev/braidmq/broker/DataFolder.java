package dev.braidmq.broker;

import dev.braidmq.broker.config.StartupException;
import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.disk.FolderLockedException;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.NewerFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says what to do about each way in which a data folder can fail to open. */
public final class DataFolder {
    public static final String NEWER_WAY_OUT = "; use the release that wrote it, or a later one";

    private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);

    private DataFolder() {}

    /** Tightens a folder that has been found fit to serve. */
    public static void restrict(Path folder) throws IOException {
        PrivateFolder.restrict(folder, warning -> LOG.warn("{}", warning));
    }

    /** Explains a failure to open a folder for writing. The flag is the one that names another folder. */
    public static StartupException cannotWrite(Path folder, String flag, IOException cause) {
        String wayOut = "; fix that or pass " + flag + " with another folder";
        if (cause instanceof FolderLockedException) {
            return new StartupException(
                    cause.getMessage() + "; stop it or pass " + flag + " with another folder", cause);
        }
        if (cause instanceof DamageException) {
            return new StartupException(
                    cause.getMessage() + "; restore a backup or run braid check " + folder + " --salvage NEWDIR",
                    cause);
        }
        if (cause instanceof DiskFullException) {
            return new StartupException(cause.getMessage() + "; free some space and start again", cause);
        }
        return orNewerFormat(
                "data folder " + folder + " is not writable (" + StartupException.reason(cause) + ")" + wayOut, cause);
    }

    /** A member's log lacks what only the cluster has, and anything added to it alone would be another history. */
    public static void requireOfNoCluster(Path folder) throws StartupException {
        if (isOfCluster(folder)) {
            throw new StartupException(
                    folder
                            + " belongs to a node of a cluster; pass --cluster and --node-id, or run braid cluster leave "
                            + folder + " to go on alone",
                    null);
        }
    }

    /** Keeps a command from leaving files that the broker's own user cannot open. */
    public static void requireNotRootInAnothers(Path folder) throws IOException, StartupException {
        String owner = Files.getOwner(folder).getName();
        if (System.getProperty("user.name").equals("root") && !owner.equals("root")) {
            throw new StartupException(
                    "the broker could not read what root writes to " + folder + "; run this as " + owner, null);
        }
    }

    public static boolean isOfCluster(Path folder) {
        return Files.exists(folder.resolve("cluster/mark")) || Files.exists(folder.resolve("cluster/incoming"));
    }

    public static StartupException cannotRead(Path folder, IOException cause) {
        if (cause instanceof FolderLockedException) {
            return new StartupException(cause.getMessage() + "; stop it first", cause);
        }
        return orNewerFormat(
                "cannot check " + folder + " (" + StartupException.reason(cause) + "); fix that and try again", cause);
    }

    private static StartupException orNewerFormat(String otherwise, IOException cause) {
        boolean newer = cause instanceof NewerFormatException;
        return new StartupException(newer ? cause.getMessage() + NEWER_WAY_OUT : otherwise, cause);
    }
}
