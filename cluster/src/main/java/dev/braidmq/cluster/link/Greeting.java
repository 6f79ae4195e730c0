package dev.braidmq.cluster.link;

import dev.braidmq.store.format.FormatRange;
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
 * 29  u16       the format level of its data, or 0 if it has none
 * </pre>
 */
final class Greeting {
    private static final byte[] MAGIC = "BRAIDNET".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 2;
    private static final int VERSION_AT = 8;
    private static final int OLDEST_AT = 9;
    private static final int NEWEST_AT = 11;
    private static final int LEVEL_AT = 29;
    private static final int BYTES = 31;

    private static final String OLDER = "it runs an earlier release, which cannot be in a cluster with this one; ";
    private static final String NEWER = "it runs a later release, which cannot be in a cluster with this one; ";

    private Greeting() {}

    static byte[] create(Credentials own, SecureRandom random) {
        byte[] bytes = new byte[BYTES];
        random.nextBytes(bytes);
        ByteBuffer.wrap(bytes)
                .put(MAGIC)
                .put((byte) VERSION)
                .putChar((char) own.formats().oldest())
                .putChar((char) own.formats().newest())
                .putChar(LEVEL_AT, (char) own.formatLevel().getAsInt());
        return bytes;
    }

    /** Whether the bytes are the greeting of any release. */
    static boolean isOne(byte[] bytes) {
        return bytes.length > VERSION_AT
                && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                && (bytes[VERSION_AT] != VERSION || bytes.length >= BYTES);
    }

    /** Returns why this node cannot work with the one that sent a greeting, or null if it can. */
    static @Nullable String objectionTo(byte[] theirs, Credentials own) {
        ByteBuffer bytes = ByteBuffer.wrap(theirs);
        int version = Byte.toUnsignedInt(bytes.get(VERSION_AT));
        if (version != VERSION) {
            return (version < VERSION ? OLDER : NEWER) + Links.UPGRADE_STEP;
        }
        FormatRange formats = new FormatRange(bytes.getChar(OLDEST_AT), bytes.getChar(NEWEST_AT));
        if (!formats.overlaps(own.formats())) {
            return "it supports " + formats + ", and this node " + own.formats() + "; " + Links.UPGRADE_STEP;
        }
        String objection = lacks("this node", own.formats(), bytes.getChar(LEVEL_AT));
        return objection != null
                ? objection
                : lacks("that node", formats, own.formatLevel().getAsInt());
    }

    private static @Nullable String lacks(String node, FormatRange formats, int level) {
        return level == 0 || formats.contains(level) ? null : Links.unsupportedLevel(node, formats, level);
    }
}
