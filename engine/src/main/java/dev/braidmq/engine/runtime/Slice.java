package dev.braidmq.engine.runtime;

import org.jspecify.annotations.Nullable;

/**
 * What one run of a task may do before others get their turn: a number of steps, or fewer if those are slow. All work that
 * takes turns is measured by it.
 */
public final class Slice {
    /** The steps that a look at an entry or a name counts for. */
    public static final int LOOK = 1;

    /** Likewise for a thing that takes some deciding, such as a message that is read or moved. */
    public static final int DECISION = 16;

    public static final int MAX_DECISIONS = 512;
    public static final int MAX_LOOKS = MAX_DECISIONS * DECISION;

    private final @Nullable EngineClock clock;
    private final long endNanos;
    private final long maxSteps;
    private long steps;
    private long timedSteps;

    Slice(EngineClock clock, long endNanos) {
        this(clock, endNanos, MAX_LOOKS);
    }

    private Slice(@Nullable EngineClock clock, long endNanos, long maxSteps) {
        this.clock = clock;
        this.endNanos = endNanos;
        this.maxSteps = maxSteps;
    }

    /** Returns one that reads no clock. It is for the path of every message, which a pause of the JVM must not cut short. */
    public static Slice counted() {
        return new Slice(null, 0, MAX_LOOKS);
    }

    /** Returns one that is never over, for work that nobody else is waiting behind. */
    public static Slice endless() {
        return new Slice(null, 0, Long.MAX_VALUE);
    }

    public void spend(int count) {
        steps += count;
    }

    /** Spends some steps, and returns whether it is then over. */
    public boolean isOverAfter(int count) {
        spend(count);
        return isOver();
    }

    public boolean isOver() {
        if (clock != null && steps - timedSteps >= DECISION) {
            steps = clock.exactUptimeNanos() - endNanos < 0 ? steps : Math.max(steps, maxSteps);
            timedSteps = steps;
        }
        return steps >= maxSteps;
    }
}
