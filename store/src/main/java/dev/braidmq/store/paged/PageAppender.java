package dev.braidmq.store.paged;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Appends pages to new files. They need no temporary names, since nothing refers to one before it is whole and synced.
 * One thread uses it.
 */
final class PageAppender {
    private final Folder folder;
    private final LongSupplier fileNumbers;
    private final int maxFileBytes;
    private final FieldWriter fields = new FieldWriter();

    /** The size of each file that it has begun. */
    private final Map<Long, Long> sizes = new TreeMap<>();

    private @Nullable DiskFile file;
    private @Nullable FileAppender out;
    private long number;

    PageAppender(Folder folder, LongSupplier fileNumbers, int maxFileBytes) {
        this.folder = folder;
        this.fileNumbers = fileNumbers;
        this.maxFileBytes = maxFileBytes;
    }

    /** Appends a leaf, or a branch whose subtrees are all stored. */
    StoredPage append(Node node) throws IOException {
        long oldestFile = Long.MAX_VALUE;
        if (node instanceof Branch branch) {
            for (int i = 0; i < branch.size; i++) {
                oldestFile = Math.min(oldestFile, ((StoredPage) branch.children[i]).oldestFile);
            }
        }
        node.writeTo(fields.reset());
        return append(node, fields.written(), oldestFile);
    }

    /** Appends a leaf as it was stored. */
    StoredPage copy(StoredPage leaf, ByteBuffer bytes) throws IOException {
        return append(leaf, bytes, Long.MAX_VALUE);
    }

    /** Makes all that was appended survive a power cut, and returns the size of each file. */
    Map<Long, Long> finish() throws IOException {
        endFile();
        if (!sizes.isEmpty()) {
            folder.disk().syncFolder();
        }
        return sizes;
    }

    /** Deletes all that was appended, so that a full disk has its room back. */
    void abandon() throws IOException {
        closeFile();
        for (long begun : sizes.keySet()) {
            folder.disk().delete(FileKind.PAGES.fileName(begun));
        }
    }

    private StoredPage append(Subtree of, ByteBuffer bytes, long oldestFile) throws IOException {
        FileAppender target = out == null || out.position() >= maxFileBytes ? beginFile() : out;
        StoredPage page = new StoredPage(
                of.level,
                number,
                (int) target.position(),
                bytes.remaining(),
                FileHeader.checksum(bytes),
                Math.min(oldestFile, number));
        page.addTotals(of, 1);
        target.append(bytes);
        return page;
    }

    private FileAppender beginFile() throws IOException {
        endFile();
        number = fileNumbers.getAsLong();
        sizes.put(number, 0L);
        file = folder.disk().create(FileKind.PAGES.fileName(number));
        out = new FileAppender(file, 0);
        out.append(folder.newHeader(FileKind.PAGES, number).encode());
        return out;
    }

    private void endFile() throws IOException {
        if (out != null && file != null) {
            out.flush();
            file.sync();
            sizes.put(number, out.position());
        }
        closeFile();
    }

    private void closeFile() throws IOException {
        DiskFile closing = file;
        file = null;
        out = null;
        if (closing != null) {
            closing.close();
        }
    }
}
