package dev.braidmq.store.paged;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads pages and verifies them. It blocks, and keeps a few files open. One thread uses it, also after it was closed. */
final class PageReader implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PageReader.class);
    private static final int MAX_OPEN_FILES = 32;
    private static final int BUFFER_BYTES = 16 << 10;

    private final Folder folder;
    private final Map<Long, DiskFile> open = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable ByteBuffer buffer;

    PageReader(Folder folder) {
        this.folder = folder;
    }

    Node read(StoredPage page) throws IOException {
        ByteBuffer bytes = readBytes(page);
        try {
            return Node.read(new FieldReader(bytes));
        } catch (IllegalArgumentException e) {
            throw (IOException) damage(page, "makes no sense").initCause(e);
        }
    }

    /** Returns a page as it is stored, without its parity. It is valid until the next read. */
    ByteBuffer readBytes(StoredPage page) throws IOException {
        if (buffer == null) {
            buffer = ByteBuffer.allocate(BUFFER_BYTES);
        }
        ByteBuffer bytes = page.sizeBytes > BUFFER_BYTES
                ? ByteBuffer.allocate(page.sizeBytes)
                : buffer.clear().limit(page.sizeBytes);
        file(page.file).read(bytes, page.position);
        int sizeBytes = Parity.pageBytes(page);
        if (!bytes.hasRemaining()) {
            if (FileHeader.checksum(bytes.slice(0, sizeBytes)) == page.crc) {
                return bytes.slice(0, sizeBytes);
            }
            if (page.level > 0 && Parity.mend(bytes.slice(0, sizeBytes), bytes.position(sizeBytes), page.crc)) {
                LOG.warn(
                        "{}; nothing is lost, but check the disk",
                        damage(page, "needed its parity").getMessage());
                return bytes.slice(0, sizeBytes);
            }
        }
        throw damage(page, "fails its checksum");
    }

    @Override
    public void close() throws IOException {
        while (!open.isEmpty()) {
            closeEldest();
        }
    }

    private DiskFile file(long number) throws IOException {
        DiskFile file = open.get(number);
        if (file == null) {
            if (open.size() == MAX_OPEN_FILES) {
                closeEldest();
            }
            String name = FileKind.PAGES.fileName(number);
            try {
                file = folder.disk().openToRead(name);
            } catch (NoSuchFileException e) {
                throw (IOException) folder.damage(name, "the file is missing").initCause(e);
            }
            open.put(number, file);
        }
        return file;
    }

    private void closeEldest() throws IOException {
        Iterator<DiskFile> files = open.values().iterator();
        DiskFile eldest = files.next();
        files.remove();
        eldest.close();
    }

    private DamageException damage(StoredPage page, String problem) {
        return folder.damage(FileKind.PAGES.fileName(page.file), "the page at byte " + page.position + " " + problem);
    }
}
