package dev.braidmq.server;

import dev.braidmq.broker.DataFolder;
import dev.braidmq.broker.PrivateFolder;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks the data of a stopped broker without changing it. Each finding is one line; true means that all is sound. */
public final class DataCheck {
    private DataCheck() {}

    public static boolean verify(Path dataDir, Consumer<String> report) throws StartupException {
        return check(dataDir, null, report);
    }

    /** Also copies what is sound to a folder that is new or empty. */
    public static boolean salvage(Path dataDir, Path newDir, Consumer<String> report) throws StartupException {
        String[] present = newDir.toFile().list();
        if (present != null && !List.of("lock", "lost+found").containsAll(List.of(present))) {
            throw new StartupException(newDir + " is not empty; pass --salvage with a new folder", null);
        }
        return check(dataDir, newDir, report);
    }

    private static boolean check(Path dataDir, @Nullable Path target, Consumer<String> report) throws StartupException {
        if (!Files.isDirectory(dataDir)) {
            throw new StartupException(dataDir + " is not a folder; give a broker's data folder", null);
        }
        try (Disk disk = FileSystemDisk.toRead(dataDir)) {
            if (!Folder.holdsData(disk)) {
                throw new StartupException(dataDir + " holds no broker's data; give a broker's data folder", null);
            }
            DataInspector inspector = new DataInspector(disk, report::accept);
            inspector.upgradeWarnings().forEach(warning -> report.accept("after the upgrade: " + warning));
            String sound = inspector.soundMessages() + (inspector.soundMessages() == 1 ? " message" : " messages");
            if (target != null) {
                copy(inspector, target, report);
                report.accept(Text.printable("copied: " + sound + " and the topology, to " + target));
                if (DataFolder.isOfCluster(dataDir)) {
                    report.accept(
                            "warning: what is only in the cluster's log is not copied; if the folder is sound, use braid cluster leave");
                }
            } else {
                report.accept("readable: " + sound);
            }
            return inspector.isSound();
        } catch (DamageException e) {
            if (target != null) {
                throw new StartupException(e.getMessage() + "; nothing could be salvaged, so restore a backup", e);
            }
            return false;
        } catch (IOException e) {
            throw DataFolder.cannotRead(dataDir, e);
        }
    }

    /** The new folder is made only now, so that a check that cannot run leaves nothing behind. */
    private static void copy(DataInspector inspector, Path newDir, Consumer<String> report)
            throws StartupException, DamageException {
        try (Disk disk = FileSystemDisk.toWrite(newDir)) {
            PrivateFolder.restrict(newDir, warning -> report.accept(Text.printable("warning: " + warning)));
            inspector.copyTo(disk);
        } catch (DamageException e) {
            throw e;
        } catch (IOException e) {
            throw DataFolder.cannotWrite(newDir, "--salvage", e);
        }
    }
}
