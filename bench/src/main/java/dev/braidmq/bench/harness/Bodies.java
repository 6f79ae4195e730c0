package dev.braidmq.bench.harness;

import java.nio.ByteBuffer;
import java.util.Random;

/** Bodies of 1 kB that start with a number. The rest is random, so that no disk can compress it. */
public final class Bodies {
    public static final int BYTES = 1000;

    private final byte[] body = new byte[BYTES];
    private final byte[] noise = new byte[1 << 20];

    public Bodies() {
        new Random(1).nextBytes(noise);
    }

    /** The array is used again by the next call. */
    public byte[] numbered(long number) {
        System.arraycopy(noise, (int) (number * BYTES % (noise.length - BYTES)), body, 0, BYTES);
        return ByteBuffer.wrap(body).putLong(number).array();
    }

    /** Writes the random part of a body of another size. */
    public void putNoise(ByteBuffer out, long number, int length) {
        out.put(noise, (int) (number * length % (noise.length - length)), length);
    }
}
