package dev.braidmq.engine.stats;

import java.time.Duration;

/** Counts messages over the last minute, hour and day. Each window moves on a step at a time. Volatile. */
public final class RecentCounts {
    /** A time that ends now. */
    public enum Window {
        MINUTE(0, 6, Duration.ofSeconds(10)),
        HOUR(6, 6, Duration.ofMinutes(10)),
        DAY(12, 24, Duration.ofHours(1));

        private final int firstSlot;
        private final int steps;
        private final long stepMillis;

        Window(int firstSlot, int steps, Duration step) {
            this.firstSlot = firstSlot;
            this.steps = steps;
            this.stepMillis = step.toMillis();
        }

        public long millis() {
            return steps * stepMillis;
        }

        private int slotOf(long step) {
            return firstSlot + (int) (step % steps);
        }
    }

    /** How many messages passed within a window, and how fast. */
    public record Sum(long messages, double perSecond) {
        public static final Sum ZERO = new Sum(0, 0);

        /** A shorter time would make a high rate of one message. */
        private static final long MIN_MILLIS = 10_000;

        public static Sum over(long millis, long messages) {
            return new Sum(messages, messages * 1000.0 / Math.max(MIN_MILLIS, millis));
        }
    }

    private static final Window[] WINDOWS = Window.values();

    private final int[] slots = new int[Window.DAY.firstSlot + Window.DAY.steps];
    private final long sinceMillis;
    private long lastMillis;

    public RecentCounts(long uptimeMillis) {
        this.sinceMillis = uptimeMillis;
        this.lastMillis = uptimeMillis;
    }

    public void add(long messages, long uptimeMillis) {
        moveTo(uptimeMillis);
        for (Window window : WINDOWS) {
            int slot = window.slotOf(lastMillis / window.stepMillis);
            slots[slot] = (int) Math.min(Integer.MAX_VALUE, slots[slot] + messages);
        }
    }

    /** Returns the sum of a window, whose rate leaves out any time before the counting began. */
    public Sum in(Window window, long uptimeMillis) {
        moveTo(uptimeMillis);
        long messages = 0;
        for (int step = 0; step < window.steps; step++) {
            messages += slots[window.slotOf(step)];
        }
        long coveredMillis = window.millis() - window.stepMillis + (lastMillis % window.stepMillis);
        return Sum.over(Math.min(coveredMillis, lastMillis - sinceMillis), messages);
    }

    private void moveTo(long uptimeMillis) {
        if (uptimeMillis <= lastMillis) {
            return;
        }
        for (Window window : WINDOWS) {
            long from = lastMillis / window.stepMillis;
            long to = Math.min(uptimeMillis / window.stepMillis, from + window.steps);
            for (long step = from + 1; step <= to; step++) {
                slots[window.slotOf(step)] = 0;
            }
        }
        lastMillis = uptimeMillis;
    }
}
