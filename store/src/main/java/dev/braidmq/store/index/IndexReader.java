package dev.braidmq.store.index;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Reads pages from index files and verifies them. It blocks, so the engine thread never uses one. */
public final class IndexReader implements Closeable {
    private final Folder folder;
    private @Nullable DiskFile file;
    private long fileNumber;
    private String name = "";

    public IndexReader(Folder folder) {
        this.folder = folder;
    }

    public Page.Resident read(Page page) throws IOException {
        if (page instanceof Page.Resident resident) {
            return resident;
        }
        Page.Stored stored = (Page.Stored) page;
        ByteBuffer bytes = open(stored.fileNumber()).read(stored.position(), stored.sizeBytes());
        if (bytes.remaining() != stored.sizeBytes() || FileHeader.checksum(bytes) != stored.crc()) {
            throw folder.damage(name, "the page at byte " + stored.position() + " fails its checksum");
        }
        return Page.Resident.decode(stored.firstOffset(), bytes);
    }

    @Override
    public void close() throws IOException {
        DiskFile closing = file;
        file = null;
        if (closing != null) {
            closing.close();
        }
    }

    private DiskFile open(long number) throws IOException {
        if (file == null || fileNumber != number) {
            close();
            fileNumber = number;
            name = FileKind.INDEX.fileName(number);
            try {
                file = folder.disk().openToRead(name);
            } catch (NoSuchFileException e) {
                throw folder.damage(name, "the file is missing");
            }
        }
        return file;
    }
}
