package dev.braidmq.store.paged;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Appends pages to new files. They need no temporary names, since nothing refers to one before it is whole and synced.
 * One thread uses it.
 *
 * <p>Branches and leaves go to different files. Branches are replaced far more often, and would leave every file half dead.
 */
final class PageAppender implements Closeable {
    private final Folder folder;
    private final LongSupplier fileNumbers;
    private final int maxFileBytes;
    private final FieldWriter fields = new FieldWriter();
    private final Output leaves = new Output();
    private final Output branches = new Output();

    /** The size of each file that it has begun. */
    private final Map<Long, Long> sizes = new TreeMap<>();

    PageAppender(Folder folder, LongSupplier fileNumbers, int maxFileBytes) {
        this.folder = folder;
        this.fileNumbers = fileNumbers;
        this.maxFileBytes = maxFileBytes;
    }

    /** Appends a leaf, or a branch whose subtrees are all stored. */
    StoredPage append(Node node) throws IOException {
        node.writeTo(fields.reset());
        if (!(node instanceof Branch branch)) {
            return appendLeaf(node, fields.written());
        }
        long oldestFile = Long.MAX_VALUE;
        long newestFile = 0;
        for (int i = 0; i < branch.size; i++) {
            StoredPage child = (StoredPage) branch.children[i];
            oldestFile = Math.min(oldestFile, child.oldestFile);
            newestFile = Math.max(newestFile, child.newestFile);
        }
        return branches.append(branch, fields.written(), oldestFile, newestFile);
    }

    StoredPage appendLeaf(Subtree leaf, ByteBuffer encoded) throws IOException {
        return leaves.append(leaf, encoded, Long.MAX_VALUE, 0);
    }

    /** Makes all that was appended survive a power cut, and returns the size of each file. */
    Map<Long, Long> finish() throws IOException {
        leaves.endFile();
        branches.endFile();
        if (!sizes.isEmpty()) {
            folder.disk().syncFolder();
        }
        return sizes;
    }

    /** Closes its files, finished or not. */
    @Override
    public void close() throws IOException {
        try {
            leaves.closeFile();
        } finally {
            branches.closeFile();
        }
    }

    /** Deletes all that was appended, so that a full disk has its room back. */
    void abandon() throws IOException {
        close();
        for (long begun : sizes.keySet()) {
            folder.disk().delete(FileKind.PAGES.fileName(begun));
        }
    }

    private final class Output {
        private @Nullable DiskFile file;
        private @Nullable FileAppender out;
        private long number;

        StoredPage append(Subtree of, ByteBuffer bytes, long oldestFile, long newestFile) throws IOException {
            ByteBuffer parity = of.level == 0 ? null : Parity.of(bytes);
            FileAppender target = out == null || out.position() >= maxFileBytes ? beginFile() : out;
            StoredPage page = new StoredPage(
                    of.level,
                    number,
                    (int) target.position(),
                    bytes.remaining() + (parity == null ? 0 : parity.remaining()),
                    FileHeader.checksum(bytes),
                    Math.min(oldestFile, number),
                    Math.max(newestFile, number));
            page.addTotals(of, 1);
            target.append(bytes);
            if (parity != null) {
                target.append(parity);
            }
            return page;
        }

        void endFile() throws IOException {
            if (out != null && file != null) {
                out.flush();
                file.sync();
                sizes.put(number, out.position());
            }
            closeFile();
        }

        void closeFile() throws IOException {
            DiskFile closing = file;
            file = null;
            out = null;
            if (closing != null) {
                closing.close();
            }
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
    }
}
