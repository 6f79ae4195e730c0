package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.Bodies;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;

/**
 * Issues one protocol's messages and accounts for each. A body follows from its first eight bytes, so none is kept. Any
 * thread may call it.
 *
 * <pre>
 * body  i32 id of the ledger, i32 serial, noise
 * </pre>
 */
final class Ledger {
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int LARGE_EVERY = 5000;

    /**
     * @param missing issued, and not yet taken by a consumer that acknowledges
     * @param corrupt deliveries that were never issued, or that differ from what was
     * @param abandoned deliveries to consumers that died
     */
    record Balance(long issued, long acknowledged, long missing, long duplicates, long corrupt, long abandoned) {
        long received() {
            return issued - missing;
        }

        boolean isSettled() {
            return acknowledged == issued && missing == 0;
        }
    }

    private final Bodies bodies = new Bodies();
    private final BitSet received = new BitSet();
    private final int id;
    private int issued;
    private long acknowledged;
    private long duplicates;
    private long corrupt;
    private long abandoned;

    Ledger(int id) {
        this.id = id;
    }

    synchronized byte[] issue() {
        return body(issued++);
    }

    synchronized void acknowledge() {
        acknowledged++;
    }

    synchronized void receive(byte[] body) {
        if (!isGenuine(body)) {
            corrupt++;
        } else if (received.get(serialOf(body))) {
            duplicates++;
        } else {
            received.set(serialOf(body));
        }
    }

    /** The message still counts as missing, since the broker must deliver it again. */
    synchronized void abandon(byte[] body) {
        if (isGenuine(body)) {
            abandoned++;
        } else {
            corrupt++;
        }
    }

    synchronized Balance balance() {
        return new Balance(issued, acknowledged, issued - received.cardinality(), duplicates, corrupt, abandoned);
    }

    private boolean isGenuine(byte[] body) {
        if (body.length < HEADER_BYTES) {
            return false;
        }
        int serial = serialOf(body);
        return serial >= 0 && serial < issued && Arrays.equals(body, body(serial));
    }

    private byte[] body(int serial) {
        ByteBuffer body = ByteBuffer.allocate(HEADER_BYTES + noiseBytes(serial));
        bodies.putNoise(body.putInt(id).putInt(serial), serial, body.remaining());
        return body.array();
    }

    private static int serialOf(byte[] body) {
        return ByteBuffer.wrap(body).getInt(Integer.BYTES);
    }

    /** A large body is above the 128 KiB that the broker logs whole, and below NSQ's limit of 1 MiB. */
    private static int noiseBytes(int serial) {
        SplittableRandom random = new SplittableRandom(serial);
        if (serial % LARGE_EVERY == LARGE_EVERY - 1) {
            return random.nextInt(150_000, 600_000);
        }
        int percentile = random.nextInt(100);
        return random.nextInt(percentile < 70 ? 250 : percentile < 95 ? 2000 : 8000);
    }
}
