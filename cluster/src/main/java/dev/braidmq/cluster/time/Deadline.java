package dev.braidmq.cluster.time;

import io.netty.util.concurrent.Ticker;
import java.time.Duration;

/** A moment on a monotonic clock. */
public record Deadline(Ticker clock, long atNanos) {
    public static Deadline after(Ticker clock, Duration delay) {
        return new Deadline(clock, clock.nanoTime() + delay.toNanos());
    }

    public boolean hasPassed() {
        return remainingNanos() <= 0;
    }

    public long remainingNanos() {
        return atNanos - clock.nanoTime();
    }
}
