package dev.braidmq.engine.runtime;

import org.jspecify.annotations.Nullable;

/** What one run of a task may do before others get their turn: a number of steps, or fewer if those are slow. */
public final class Slice {
    /** The steps that a thing counts for if it takes some deciding, as opposed to a look. */
    public static final int DECISION = Task.ENTRY_SLICE / Task.SLICE;

    private final @Nullable EngineClock clock;
    private final long endNanos;
    private int steps;
    private int timedSteps;

    Slice(@Nullable EngineClock clock, long endNanos) {
        this.clock = clock;
        this.endNanos = endNanos;
    }

    /** Returns one that is never over, for work that nobody else is waiting behind. */
    public static Slice endless() {
        return new Slice(null, 0);
    }

    public void spend(int count) {
        steps += count;
    }

    public boolean isOver() {
        if (clock == null) {
            return false;
        }
        if (steps - timedSteps >= DECISION) {
            steps = clock.exactUptimeNanos() - endNanos < 0 ? steps : Math.max(steps, Task.ENTRY_SLICE);
            timedSteps = steps;
        }
        return steps >= Task.ENTRY_SLICE;
    }
}
