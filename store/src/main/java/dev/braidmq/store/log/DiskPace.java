package dev.braidmq.store.log;

import java.util.function.LongSupplier;

/**
 * Judges whether the disk is quick. Each quick round earns it a point, and a slow one costs as many as it took the time of
 * quick ones, so one stall is enough to lose its good name. Touched by the round at hand, or while there is none.
 */
final class DiskPace {
    private static final int QUICK_NANOS = 400_000;
    private static final int NEEDED_POINTS = 16;

    private final LongSupplier nanoClock;
    private long beganNanos;
    private long points;

    DiskPace(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    boolean isQuick() {
        return points >= NEEDED_POINTS;
    }

    void begin() {
        beganNanos = nanoClock.getAsLong();
    }

    void end() {
        long lost = (nanoClock.getAsLong() - beganNanos) / QUICK_NANOS;
        points = lost == 0 ? Math.min(points + 1, 2 * NEEDED_POINTS) : Math.max(0, points - lost);
    }
}
