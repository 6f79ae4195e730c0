package dev.braidmq.store.paged;

import dev.braidmq.store.format.FileHeader;
import java.nio.ByteBuffer;

/**
 * What follows a branch in its file, since all that is below a branch would be lost with it. It is the exclusive or of the branch's
 * eight stripes, and so gives back any one of them. The checksum tells which.
 */
final class Parity {
    private static final int STRIPES = 8;

    private Parity() {}

    static ByteBuffer of(ByteBuffer page) {
        byte[] parity = new byte[(page.remaining() + STRIPES - 1) / STRIPES];
        for (int i = 0; i < page.remaining(); i++) {
            parity[i % parity.length] ^= page.get(page.position() + i);
        }
        return ByteBuffer.wrap(parity);
    }

    /** Returns how much of what is stored is the page, without its parity. */
    static int pageBytes(StoredPage page) {
        return page.level == 0 ? page.sizeBytes : page.sizeBytes - (page.sizeBytes + STRIPES) / (STRIPES + 1);
    }

    /** Mends a page that fails its checksum, given the parity that was stored, and returns whether it could. */
    static boolean mend(ByteBuffer page, ByteBuffer stored, int crc) {
        byte[] difference = of(page).array();
        for (int i = 0; i < difference.length; i++) {
            difference[i] ^= stored.get(stored.position() + i);
        }
        for (int start = 0; start < page.limit(); start += difference.length) {
            flip(page, start, difference);
            if (FileHeader.checksum(page) == crc) {
                return true;
            }
            flip(page, start, difference);
        }
        return false;
    }

    private static void flip(ByteBuffer page, int start, byte[] difference) {
        for (int i = 0; i < difference.length && start + i < page.limit(); i++) {
            page.put(start + i, (byte) (page.get(start + i) ^ difference[i]));
        }
    }
}
