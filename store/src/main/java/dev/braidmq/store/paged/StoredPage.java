package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import org.jspecify.annotations.Nullable;

/** Where a page lies. Its checksum is here and not with it, so no other page can pass for it. Nothing changes one. */
final class StoredPage extends Subtree {
    /** Spreads positions that are multiples of one size over all bits of a hash. */
    private static final int SCATTER = 0x9E3779B1;

    final long file;
    final int position;
    final int sizeBytes;
    final int crc;

    // Every page of the subtree is in one of these files, or in one between them.
    final long oldestFile;
    final long newestFile;

    StoredPage(int level, long file, int position, int sizeBytes, int crc, long oldestFile, long newestFile) {
        super(level);
        this.file = file;
        this.position = position;
        this.sizeBytes = sizeBytes;
        this.crc = crc;
        this.oldestFile = oldestFile;
        this.newestFile = newestFile;
    }

    static StoredPage read(FieldReader in, int level) {
        long file = in.number();
        StoredPage page = new StoredPage(
                level, file, in.integer(), in.integer(), (int) in.number(), file - in.number(), file + in.number());
        page.addTotals(in.number(), in.number(), in.number());
        return page;
    }

    void writeTo(FieldWriter out) {
        out.number(file).number(position).number(sizeBytes).number(Integer.toUnsignedLong(crc));
        out.number(file - oldestFile).number(newestFile - file);
        out.number(count).number(bytes).number(heldBytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredPage that && file == that.file && position == that.position;
    }

    @Override
    public int hashCode() {
        return ((int) file * SCATTER + position) * SCATTER;
    }
}
