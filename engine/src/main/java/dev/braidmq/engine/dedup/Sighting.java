package dev.braidmq.engine.dedup;

import java.nio.ByteBuffer;

/**
 * What is remembered of a stored message.
 *
 * <pre>
 * 16 bytes  digest
 * u48       time
 * u16       lane
 * i64       offset, or its complement if the message was delayed
 * </pre>
 *
 * @param millis in a window, when it came, by the {@link WindowClock}; otherwise when it expires, by the wall clock
 */
record Sighting(Digest digest, long millis, StoredCopy copy) {
    static final int BYTES = 32;
    static final long MAX_MILLIS = (1L << 48) - 1;

    static Sighting read(byte[] bytes, int at) {
        ByteBuffer in = ByteBuffer.wrap(bytes, at, BYTES);
        Digest digest = new Digest(in.getLong(), in.getLong());
        long millisAndLane = in.getLong();
        long offset = in.getLong();
        return new Sighting(
                digest,
                millisAndLane >>> Character.SIZE,
                new StoredCopy((char) millisAndLane, offset < 0 ? ~offset : offset, offset < 0));
    }

    /** Writes itself into an array, and returns that. */
    byte[] writeTo(byte[] bytes, int at) {
        ByteBuffer.wrap(bytes, at, BYTES)
                .putLong(digest.high())
                .putLong(digest.low())
                .putLong((millis << Character.SIZE) | copy.lane())
                .putLong(copy.delayed() ? ~copy.offset() : copy.offset());
        return bytes;
    }
}
