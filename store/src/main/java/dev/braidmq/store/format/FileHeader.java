package dev.braidmq.store.format;

import dev.braidmq.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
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
public record FileHeader(FileKind kind, int version, long folderId, long number) {
    /** The newest format that this release knows. It reads every one up to this. */
    public static final int VERSION = 2;

    public static final int BYTES = 32;

    private static final int CHECKED_BYTES = 28;

    public ByteBuffer encode() {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        bytes.putLong(kind.magic()).putInt(version).putLong(folderId).putLong(number);
        return bytes.putInt(checksum(bytes.slice(0, CHECKED_BYTES))).flip();
    }

    /** Reads a file's header, whatever folder it belongs to. */
    static FileHeader read(DiskFile file, String description, FileKind kind, int newestFormat) throws IOException {
        ByteBuffer bytes = file.read(0, BYTES);
        if (bytes.remaining() < BYTES || bytes.getLong(0) != kind.magic()) {
            throw new DamageException(description, "its header is missing");
        }
        FileHeader header = new FileHeader(kind, bytes.getInt(8), bytes.getLong(12), bytes.getLong(20));
        // A checksum that fits a known version shows that the version itself is what was damaged.
        if (Integer.compareUnsigned(header.version, newestFormat) > 0
                && !header.fitsAKnownVersion(bytes.getInt(CHECKED_BYTES), newestFormat)) {
            throw new NewerFormatException(description, header.version, newestFormat);
        }
        if (header.version == 0 || !header.encode().equals(bytes)) {
            throw new DamageException(description, "its header fails its checksum");
        }
        return header;
    }

    private boolean fitsAKnownVersion(int checksum, int newestFormat) {
        return IntStream.rangeClosed(1, newestFormat)
                .mapToObj(known -> new FileHeader(kind, known, folderId, number))
                .anyMatch(header -> header.encode().getInt(CHECKED_BYTES) == checksum);
    }

    /** Returns the CRC32C of what remains in a buffer, without consuming it. */
    public static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }
}
