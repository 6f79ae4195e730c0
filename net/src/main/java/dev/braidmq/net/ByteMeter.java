package dev.braidmq.net;

/** Counts the bytes that pass one way on a socket. Its rate is that of the last whole sample. Owned by the engine thread. */
public final class ByteMeter {
    private static final long SAMPLE_SECONDS = 5;
    private static final long SAMPLE_NANOS = SAMPLE_SECONDS * 1_000_000_000;

    private long total;
    private long inThisSample;
    private long inLastSample;
    private long sample;

    public long total() {
        return total;
    }

    public double perSecond(long nowNanos) {
        moveTo(nowNanos);
        return (double) inLastSample / SAMPLE_SECONDS;
    }

    void add(int bytes, long nowNanos) {
        moveTo(nowNanos);
        total += bytes;
        inThisSample += bytes;
    }

    private void moveTo(long nowNanos) {
        long current = Math.floorDiv(nowNanos, SAMPLE_NANOS);
        if (current != sample) {
            inLastSample = current == sample + 1 ? inThisSample : 0;
            inThisSample = 0;
            sample = current;
        }
    }
}
