package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The address table of an open pack, searched on disk a block at a time.
 *
 * <pre>
 *  0  file header, whose number is the count of blobs
 * 32  for each blob, by ascending address: u64 address, u32 position in this file
 *     the blobs, byte for byte as the log held them
 * </pre>
 *
 * The table needs no checksum: a blob's own covers its address.
 */
final class PackTable {
    static final int ROW_BYTES = 12;

    private static final int BLOCK_ROWS = 256;

    private final DiskFile file;
    private final int rows;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private int blockNumber = -1;

    private PackTable(DiskFile file, int rows) {
        this.file = file;
        this.rows = rows;
    }

    static PackTable open(Folder folder, LogFile pack, DiskFile file) throws IOException {
        long rows = folder.readHeader(file, pack.name(), FileKind.PACK);
        if (rows < 0 || rows > (file.sizeBytes() - FileHeader.BYTES) / ROW_BYTES) {
            throw folder.damage(pack.name(), "the file ends within its address table");
        }
        return new PackTable(file, (int) rows);
    }

    int rows() {
        return rows;
    }

    /** Returns where a blob lies in the file, or -1. */
    long positionOf(long address) throws IOException {
        int low = 0;
        int high = rows - 1;
        if (blockNumber >= 0) {
            // Reads mostly go forward, so the block at hand is tried first.
            int first = blockNumber * BLOCK_ROWS;
            int last = Math.min(first + BLOCK_ROWS, rows) - 1;
            if (addressAt(first) <= address && address <= addressAt(last)) {
                low = first;
                high = last;
            }
        }
        while (low <= high) {
            int middle = (low + high) >>> 1;
            long found = addressAt(middle);
            if (found == address) {
                return positionAt(middle);
            } else if (found < address) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }

    long addressAt(int row) throws IOException {
        return blockOf(row).getLong(row % BLOCK_ROWS * ROW_BYTES);
    }

    long positionAt(int row) throws IOException {
        return Integer.toUnsignedLong(blockOf(row).getInt(row % BLOCK_ROWS * ROW_BYTES + Long.BYTES));
    }

    private ByteBuffer blockOf(int row) throws IOException {
        int number = row / BLOCK_ROWS;
        if (number != blockNumber) {
            block = file.read(FileHeader.BYTES + (long) number * BLOCK_ROWS * ROW_BYTES, BLOCK_ROWS * ROW_BYTES);
            blockNumber = number;
        }
        return block;
    }
}
