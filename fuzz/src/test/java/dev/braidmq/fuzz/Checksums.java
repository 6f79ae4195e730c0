package dev.braidmq.fuzz;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** Makes the checksums of edited files right again, so that an edit reaches the decoders behind them. */
final class Checksums {
    private static final int BATCH_HEADER_BYTES = 40;
    /** A batch's marker and its checksum both grow by one with each format. */
    private static final int FORMAT_1_MARKER = 0xB7A1_D0C5;

    private static final int BLOB_TYPE = 255;
    private static final int PACK_ROW_BYTES = 12;

    /** Each batch holds the checksum of the one before, so a new one is passed down the log. */
    private final Map<Integer, Integer> newBatchCrcs = new HashMap<>();

    /** Repairs a file. Segments must come in order. */
    void repair(String name, ByteBuffer file) {
        if (file.limit() < FileHeader.BYTES + Integer.BYTES) {
            return;
        }
        endWithCrc(file, 0, FileHeader.BYTES);
        if (FileKind.CHECKPOINT.matches(name)) {
            endWithCrc(file, FileHeader.BYTES, file.limit());
        } else if (FileKind.SEGMENT.matches(name)) {
            repairBatches(file, FileKind.number(name) - FileHeader.BYTES);
        } else if (FileKind.PACK.matches(name)) {
            long rows = Math.min(file.getLong(20), (file.limit() - FileHeader.BYTES) / PACK_ROW_BYTES);
            for (int row = 0; row < rows; row++) {
                int at = FileHeader.BYTES + row * PACK_ROW_BYTES;
                repairRecord(file, file.getInt(at + Long.BYTES), file.getLong(at));
            }
        }
    }

    private void repairBatches(ByteBuffer file, long baseAddress) {
        for (int at = FileHeader.BYTES; at + BATCH_HEADER_BYTES <= file.limit() && file.getInt(at) != 0; ) {
            int end = at + Math.max(BATCH_HEADER_BYTES, Math.min(file.getInt(at + 8), file.limit() - at));
            int start = at + BATCH_HEADER_BYTES;
            for (int record = start; record < end; ) {
                record += repairRecord(file, record, baseAddress + record);
            }
            file.putInt(at + 12, crc(file.slice(start, end - start)));
            file.putInt(at + 36, newBatchCrcs.getOrDefault(file.getInt(at + 36), file.getInt(at + 36)));
            int crc = crc(file.slice(12, Long.BYTES), bytesOf(baseAddress + at), file.slice(at + 8, 32))
                    + file.getInt(at)
                    - FORMAT_1_MARKER;
            newBatchCrcs.put(file.getInt(at + 4), crc);
            file.putInt(at + 4, crc);
            at = end;
        }
    }

    /** Returns how far on the next record starts. */
    private static int repairRecord(ByteBuffer file, int at, long address) {
        int head = at >= 0 && at <= file.limit() - Integer.BYTES ? file.getInt(at) : 0;
        int size = head & 0xFF_FFFF;
        if (head >>> 24 == BLOB_TYPE && size >= 8 && size <= file.limit() - at) {
            file.putInt(at + 4, crc(bytesOf(address), file.slice(at, 4), file.slice(at + 8, size - 8)));
        }
        return Math.max(size, Integer.BYTES);
    }

    private static void endWithCrc(ByteBuffer file, int from, int to) {
        file.putInt(to - Integer.BYTES, crc(file.slice(from, to - Integer.BYTES - from)));
    }

    private static ByteBuffer bytesOf(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(0, number);
    }

    private static int crc(ByteBuffer... parts) {
        CRC32C crc = new CRC32C();
        for (ByteBuffer part : parts) {
            crc.update(part);
        }
        return (int) crc.getValue();
    }
}
