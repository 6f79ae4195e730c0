package dev.braidmq.store.format;

import dev.braidmq.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The start of every file. Integers are big-endian here and everywhere else.
 *
 * <pre>
 *  0  8 bytes  magic: BRAID and three letters for the kind of file
 *  8  u32      format version
 * 12  u64      folder id: random, the same in all files of a data folder
 * 20  u64      a number whose meaning depends on the kind
 * 28  u32      CRC32C of the bytes before
 * </pre>
 */
public record FileHeader(FileKind kind, long folderId, long number) {
    public static final int VERSION = 1;
    public static final int BYTES = 32;

    private static final int CHECKED_BYTES = 28;

    public ByteBuffer encode() {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        bytes.putLong(kind.magic()).putInt(VERSION).putLong(folderId).putLong(number);
        return bytes.putInt(checksum(bytes.slice(0, CHECKED_BYTES))).flip();
    }

    /** Reads a file's header, whatever folder it belongs to. */
    public static FileHeader read(DiskFile file, String description, FileKind kind) throws IOException {
        ByteBuffer bytes = file.read(0, BYTES);
        if (bytes.remaining() < BYTES || bytes.getLong(0) != kind.magic()) {
            throw new DamageException(description, "its header is missing");
        }
        int version = bytes.getInt(8);
        FileHeader header = new FileHeader(kind, bytes.getLong(12), bytes.getLong(20));
        ByteBuffer expected = header.encode();
        // A checksum that fits this release's version shows that the version itself is what was damaged.
        if (Integer.compareUnsigned(version, VERSION) > 0
                && bytes.getInt(CHECKED_BYTES) != expected.getInt(CHECKED_BYTES)) {
            throw new NewerFormatException(description, version);
        }
        if (!expected.equals(bytes)) {
            throw new DamageException(description, "its header fails its checksum");
        }
        return header;
    }

    /** Returns the CRC32C of what remains in a buffer, without consuming it. */
    public static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }
}
