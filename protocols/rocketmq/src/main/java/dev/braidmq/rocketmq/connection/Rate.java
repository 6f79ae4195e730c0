package dev.braidmq.rocketmq.connection;

/** Counts messages, and says how many a second there were in the last whole period. */
public final class Rate {
    private static final long PERIOD_MILLIS = 10_000;

    private long period;
    private long current;
    private long previous;

    public void add(int count, long uptimeMillis) {
        long now = uptimeMillis / PERIOD_MILLIS;
        if (now != period) {
            previous = now == period + 1 ? current : 0;
            current = 0;
            period = now;
        }
        current += count;
    }

    public double perSecond(long uptimeMillis) {
        add(0, uptimeMillis);
        return previous * 1000.0 / PERIOD_MILLIS;
    }
}
