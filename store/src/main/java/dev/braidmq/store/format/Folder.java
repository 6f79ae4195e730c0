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
 *
 * <p>The version in the identity file is the folder's format level. No file or batch there has a higher one, so that
 * file alone tells a release whether it can open the folder. Any thread may call it, and one at a time raises the level.
 */
public final class Folder {
    private static final String TEMPORARY_SUFFIX = ".braid-tmp";
    private static final int NEWEST_FILES_OF_EACH_KIND = 32;

    /** Writes what follows a new file's header. */
    public interface Content {
        void writeTo(DiskFile file) throws IOException;
    }

    private final Disk disk;
    private final long id;
    private final FormatRange formats;
    private volatile int level;

    /** Writes nothing yet. The files will be of this release's newest format. */
    public Folder(Disk disk, long id) {
        this(disk, id, FormatRange.CURRENT, FormatRange.CURRENT.newest());
    }

    private Folder(Disk disk, long id, FormatRange formats, int level) {
        this.disk = disk;
        this.id = id;
        this.formats = formats;
        this.level = level;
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

    /** Makes a disk a data folder of this release's newest format. */
    public static Folder create(Disk disk, long id) throws IOException {
        Folder folder = new Folder(disk, id);
        folder.writeIdentity(folder.level);
        return folder;
    }

    /** Makes a disk a data folder of the oldest of some formats, from which its log may raise it. */
    public static Folder create(Disk disk, long id, FormatRange formats) throws IOException {
        Folder folder = new Folder(disk, id, formats, formats.oldest());
        folder.writeIdentity(folder.level);
        return folder;
    }

    /** Opens a data folder by its identity file. */
    public static Folder open(Disk disk) throws IOException {
        return open(disk, FormatRange.CURRENT);
    }

    /** Opens it as a release that supports some formats does. */
    public static Folder open(Disk disk, FormatRange formats) throws IOException {
        String name = FileKind.IDENTITY.fileName();
        if (!disk.list().contains(name)) {
            throw new DamageException(disk.describe(name), "the file is missing");
        }
        return identifiedBy(disk, name, FileKind.IDENTITY, formats);
    }

    /** Opens a data folder by the header of any of its files. */
    public static Folder identifiedBy(Disk disk, String name, FileKind kind, FormatRange formats) throws IOException {
        FileHeader header = headerOf(disk, name, kind, formats);
        return new Folder(disk, header.folderId(), formats, header.version());
    }

    public Disk disk() {
        return disk;
    }

    public long id() {
        return id;
    }

    /** Returns the formats that the release which opened it supports. */
    public FormatRange formats() {
        return formats;
    }

    /** Returns the format in which files are written. That of an older folder is the one that it will be migrated to. */
    public int level() {
        return Math.max(level, formats.oldest());
    }

    /** Returns the format version in a file's header. */
    public int versionOf(String name, FileKind kind) throws IOException {
        return headerOf(disk, name, kind, formats).version();
    }

    /** Whether it has yet to be migrated to a format that this release writes. */
    public boolean isOfOlderFormat() {
        return level < formats.oldest();
    }

    /** Makes releases that lack a format refuse the folder. It comes before anything of that format is written there. */
    public void raiseLevel(int format) throws IOException {
        if (format > level) {
            writeIdentity(format);
            level = format;
        }
    }

    /** Throws if a later release wrote any of the newest files. Looking at all would make a large backlog slow to open. */
    public static void refuseNewerFiles(Disk disk, FormatRange formats) throws IOException {
        refuseNewerFiles(disk, formats, NEWEST_FILES_OF_EACH_KIND);
    }

    /** Looks at the newest so many files of each kind, and leaves damage to their readers. */
    public static void refuseNewerFiles(Disk disk, FormatRange formats, int filesOfEachKind) throws IOException {
        List<String> names = disk.list();
        for (FileKind kind : FileKind.values()) {
            List<String> ofKind = kind.among(names);
            for (String name : ofKind.subList(Math.max(0, ofKind.size() - filesOfEachKind), ofKind.size())) {
                try {
                    headerOf(disk, name, kind, formats);
                } catch (DamageException notNewer) {
                    // Whether it matters depends on what is needed from the file.
                }
            }
        }
    }

    /** Checks that a file is of a kind and of this folder, and returns the number in its header. */
    public long readHeader(DiskFile file, String name, FileKind kind) throws IOException {
        FileHeader header = FileHeader.read(file, disk.describe(name), kind, formats.newest());
        if (header.folderId() != id) {
            throw damage(name, "it belongs to another data folder");
        }
        return header.number();
    }

    /** Returns the header for a new file. */
    public FileHeader newHeader(FileKind kind, long number) {
        return new FileHeader(kind, level(), id, number);
    }

    /** Writes a file so that after a power cut it is either whole or absent. */
    public void write(String name, FileKind kind, long number, Content content) throws IOException {
        write(name, newHeader(kind, number), content);
    }

    private void writeIdentity(int format) throws IOException {
        write(FileKind.IDENTITY.fileName(), new FileHeader(FileKind.IDENTITY, format, id, 0), file -> {});
    }

    private void write(String name, FileHeader header, Content content) throws IOException {
        String temporary = name + TEMPORARY_SUFFIX;
        try (DiskFile file = disk.create(temporary)) {
            file.write(header.encode(), 0);
            content.writeTo(file);
            file.sync();
        } catch (DiskFullException | DamageException | FailedReadException e) {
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

    private static FileHeader headerOf(Disk disk, String name, FileKind kind, FormatRange formats) throws IOException {
        try (DiskFile file = disk.openToRead(name)) {
            return FileHeader.read(file, disk.describe(name), kind, formats.newest());
        }
    }
}
