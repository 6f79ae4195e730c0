package dev.braidmq.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * One flat folder of files. Any thread may call it.
 *
 * <p>The store assumes no more than this of a power cut. Bytes written since a file's last {@link DiskFile#sync} may
 * be lost, kept or mixed, and its size may be any that it has had since. Each creation, rename and deletion since the
 * last {@link #syncFolder} happens wholly or not at all, whatever became of the others.
 */
public interface Disk extends Closeable {
    /** Creates an empty file, in place of any that has the name. */
    DiskFile create(String name) throws IOException;

    /** Opens a file to read and write. */
    DiskFile open(String name) throws IOException;

    /** Opens a file only to read. */
    DiskFile openToRead(String name) throws IOException;

    /** Returns the names of all files, sorted. */
    List<String> list() throws IOException;

    /** Returns a file's length. */
    long sizeBytes(String name) throws IOException;

    /** Returns the same, or for a subfolder the length of all that it holds. */
    default long usedBytes(String name) throws IOException {
        return sizeBytes(name);
    }

    /** Renames a file atomically, in place of any that has the new name. */
    void rename(String from, String to) throws IOException;

    /** Deletes a file if it exists. */
    void delete(String name) throws IOException;

    /** Makes every creation, rename and deletion so far survive a power cut. */
    void syncFolder() throws IOException;

    /** Whether the file may have a hard link elsewhere, in which case its contents must never be overwritten. */
    boolean isShared(String name) throws IOException;

    /** Returns the space that the file system can still give. */
    long freeBytes() throws IOException;

    /** Returns a file's name as an operator would type it. */
    String describe(String name);
}
