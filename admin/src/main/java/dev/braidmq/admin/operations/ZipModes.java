package dev.braidmq.admin.operations;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Gives the files of a zip a Unix mode, for which the JDK's writer has no method. */
final class ZipModes {
    private static final int FILE_SIGNATURE = 0x02014b50;
    private static final int HOST_AT = 5;
    private static final int LENGTHS_AT = 28;
    private static final int MODE_AT = 40;
    private static final int FIXED_BYTES = 46;
    private static final byte UNIX = 3;

    /** A regular file with the mode 0600. */
    private static final short OWNER_ONLY = (short) 0x8180;

    private ZipModes() {}

    /** Changes a zip's central directory, which starts at an index, so that its files unpack for their owner alone. */
    static void makeOwnerOnly(byte[] bytes, int directoryStart) {
        ByteBuffer zip = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = directoryStart; zip.getInt(at) == FILE_SIGNATURE; ) {
            zip.put(at + HOST_AT, UNIX).putShort(at + MODE_AT, OWNER_ONLY);
            // The name, the extra field and the comment follow.
            int lengths = at + LENGTHS_AT;
            at += FIXED_BYTES + zip.getChar(lengths) + zip.getChar(lengths + 2) + zip.getChar(lengths + 4);
        }
    }
}
