package dev.braidmq.net;

import dev.braidmq.shares.RateSamples;

/** Counts the bytes that pass one way on a socket. Its rate is that of the last whole sample. Owned by the engine thread. */
public final class ByteMeter {
    private long total;
    private long inThisSample;
    private long inLastSample;
    private int sample;

    public long total() {
        return total;
    }

    public double perSecond(long nowNanos) {
        moveTo(nowNanos);
        return RateSamples.perSecond(inLastSample);
    }

    void add(int bytes, long nowNanos) {
        moveTo(nowNanos);
        total += bytes;
        inThisSample += bytes;
    }

    private void moveTo(long nowNanos) {
        int current = RateSamples.at(Math.floorDiv(nowNanos, 1_000_000L));
        if (current != sample) {
            inLastSample = RateSamples.givesRateIn(sample, current) ? inThisSample : 0;
            inThisSample = 0;
            sample = current;
        }
    }
}
