package dev.braidmq.store.format;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.disk.DiskFullException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * A disk together with the id that its files carry. The id keeps one broker's files from passing for another's, and
 * salts the batch checksums so that no message body can pass for a batch.
 */
public record Folder(Disk disk, long id) {
    private static final String TEMPORARY_SUFFIX = ".braid-tmp";
    private static final int NEWEST_FILES_OF_EACH_KIND = 32;

    /** Writes what follows a new file's header. */
    public interface Content {
        void writeTo(DiskFile file) throws IOException;
    }

    /** Whether any file of a broker is there. */
    public static boolean holdsData(Disk disk) throws IOException {
        List<String> names = disk.list();
        for (FileKind kind : FileKind.values()) {
            // Only the identity file can be empty without loss, and only while it is alone.
            for (String name : kind.among(names)) {
                if (kind != FileKind.IDENTITY || disk.sizeBytes(name) > 0) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether a name is that of a file that a store writes, finished or not. */
    public static boolean isOwn(String name) {
        return name.endsWith(TEMPORARY_SUFFIX)
                || Arrays.stream(FileKind.values()).anyMatch(kind -> kind.matches(name));
    }

    /** Makes a disk a data folder. */
    public static Folder create(Disk disk, long id) throws IOException {
        Folder folder = new Folder(disk, id);
        folder.write(FileKind.IDENTITY.fileName(), FileKind.IDENTITY, 0, file -> {});
        return folder;
    }

    /** Opens a data folder by its identity file. */
    public static Folder open(Disk disk) throws IOException {
        String name = FileKind.IDENTITY.fileName();
        if (!disk.list().contains(name)) {
            throw new DamageException(disk.describe(name), "the file is missing");
        }
        return identifiedBy(disk, name, FileKind.IDENTITY);
    }

    /** Opens a data folder by the header of any of its files. */
    public static Folder identifiedBy(Disk disk, String name, FileKind kind) throws IOException {
        return new Folder(disk, headerOf(disk, name, kind).folderId());
    }

    /** Returns the format version in a file's header. */
    public int versionOf(String name, FileKind kind) throws IOException {
        return headerOf(disk, name, kind).version();
    }

    /** Whether an earlier release would still open the folder. */
    public boolean isOfOlderFormat() throws IOException {
        return versionOf(FileKind.IDENTITY.fileName(), FileKind.IDENTITY) < FileHeader.VERSION;
    }

    /** Makes earlier releases refuse the folder. It comes before anything of the current format is written there. */
    public void raiseFormat() throws IOException {
        if (isOfOlderFormat()) {
            create(disk, id);
        }
    }

    /** Throws if a later release wrote any of the newest files. Looking at all would make a large backlog slow to open. */
    public static void refuseNewerFiles(Disk disk) throws IOException {
        refuseNewerFiles(disk, NEWEST_FILES_OF_EACH_KIND);
    }

    /** Looks at the newest so many files of each kind, and leaves damage to their readers. */
    public static void refuseNewerFiles(Disk disk, int filesOfEachKind) throws IOException {
        List<String> names = disk.list();
        for (FileKind kind : FileKind.values()) {
            List<String> ofKind = kind.among(names);
            for (String name : ofKind.subList(Math.max(0, ofKind.size() - filesOfEachKind), ofKind.size())) {
                try {
                    headerOf(disk, name, kind);
                } catch (DamageException notNewer) {
                    // Whether it matters depends on what is needed from the file.
                }
            }
        }
    }

    /** Checks that a file is of a kind and of this folder, and returns the number in its header. */
    public long readHeader(DiskFile file, String name, FileKind kind) throws IOException {
        FileHeader header = FileHeader.read(file, disk.describe(name), kind);
        if (header.folderId() != id) {
            throw damage(name, "it belongs to another data folder");
        }
        return header.number();
    }

    /** Writes a file so that after a power cut it is either whole or absent. */
    public void write(String name, FileKind kind, long number, Content content) throws IOException {
        String temporary = name + TEMPORARY_SUFFIX;
        try (DiskFile file = disk.create(temporary)) {
            file.write(new FileHeader(kind, id, number).encode(), 0);
            content.writeTo(file);
            file.sync();
        } catch (DiskFullException | DamageException e) {
            disk.delete(temporary);
            throw e;
        }
        disk.rename(temporary, name);
        disk.syncFolder();
    }

    /** Deletes what an interrupted {@link #write} left. */
    public void deleteTemporaryFiles() throws IOException {
        for (String name : disk.list()) {
            if (name.endsWith(TEMPORARY_SUFFIX)) {
                disk.delete(name);
            }
        }
    }

    public DamageException damage(String name, String problem) {
        return new DamageException(disk.describe(name), problem);
    }

    public DamageException damage(String name, long address, String problem) {
        return new DamageException(disk.describe(name), address, problem);
    }

    private static FileHeader headerOf(Disk disk, String name, FileKind kind) throws IOException {
        try (DiskFile file = disk.openToRead(name)) {
            return FileHeader.read(file, disk.describe(name), kind);
        }
    }
}
