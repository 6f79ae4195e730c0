package dev.braidmq.cluster.link;

import dev.braidmq.store.format.FileHeader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What each side of a {@link Handshake} says first. A later release may add to its end.
 *
 * <pre>
 *  0  8 bytes   "BRAIDNET"
 *  8  u8        version of the handshake
 *  9  u16, u16  the oldest and the newest format that the node can share a log in
 * 13  16 bytes  random
 * </pre>
 */
final class Greeting {
    private static final byte[] MAGIC = "BRAIDNET".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 2;
    private static final int VERSION_AT = 8;
    private static final int OLDEST_AT = 9;
    private static final int NEWEST_AT = 11;
    private static final int BYTES = 29;

    /** Older formats are read, but a leader writes only the current one, which its followers must know. */
    private static final int OLDEST_FORMAT = FileHeader.VERSION;

    private static final String OLDER = "it runs an earlier release, which cannot be in a cluster with this one; ";
    private static final String NEWER = "it runs a later release, which cannot be in a cluster with this one; ";

    private Greeting() {}

    static byte[] create(SecureRandom random) {
        byte[] bytes = new byte[BYTES];
        random.nextBytes(bytes);
        ByteBuffer.wrap(bytes)
                .put(MAGIC)
                .put((byte) VERSION)
                .putChar((char) OLDEST_FORMAT)
                .putChar((char) FileHeader.VERSION);
        return bytes;
    }

    /** Whether the bytes are the greeting of any release. */
    static boolean isOne(byte[] bytes) {
        return bytes.length > VERSION_AT
                && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                && (bytes[VERSION_AT] != VERSION || bytes.length >= BYTES);
    }

    /** Returns why this node cannot work with the one that sent a greeting, or null if it can. */
    static @Nullable String objectionTo(byte[] theirs) {
        ByteBuffer bytes = ByteBuffer.wrap(theirs);
        int version = Byte.toUnsignedInt(bytes.get(VERSION_AT));
        if (version != VERSION) {
            return (version < VERSION ? OLDER : NEWER) + Links.UPGRADE_STEP;
        }
        int oldest = bytes.getChar(OLDEST_AT);
        int newest = bytes.getChar(NEWEST_AT);
        if (newest >= OLDEST_FORMAT && oldest <= FileHeader.VERSION) {
            return null;
        }
        return "it supports formats " + oldest + " to " + newest + ", and this node " + OLDEST_FORMAT + " to "
                + FileHeader.VERSION + "; " + Links.UPGRADE_STEP;
    }
}
