package dev.braidmq.engine.simulation.model;

/**
 * A time in a run. What was stored before the wall clock was set back may come due by either reading of that clock, and
 * for all else the two agree.
 *
 * @param forwardMillis what the wall clock would show if it had never been set back
 * @param uptimeMillis by the monotonic clock of the process
 */
public record Moment(long wallMillis, long forwardMillis, long uptimeMillis) {
    public static final Moment LONG_AGO = new Moment(0, 0, Long.MIN_VALUE);
    static final Moment NEVER = new Moment(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

    public Moment plus(long millis) {
        return millis == Plan.NONE
                ? NEVER
                : new Moment(wallMillis + millis, forwardMillis + millis, uptimeMillis + millis);
    }

    /** Returns it as a sequence stores it, whose times never go back. */
    Moment storedAfter(Moment last) {
        return new Moment(Math.max(wallMillis, last.wallMillis), forwardMillis, uptimeMillis);
    }

    /** Whether the broker has had the right to act on this stored time. */
    public boolean mayBeDue(Moment now) {
        return forwardMillis <= now.forwardMillis;
    }

    /** Whether the broker has the duty to. */
    public boolean isDue(Moment now) {
        return wallMillis <= now.wallMillis;
    }

    /** Whether a timeout that ends at this moment has run out. */
    boolean hasElapsed(Moment now) {
        return uptimeMillis <= now.uptimeMillis;
    }

    @Override
    public String toString() {
        return wallMillis + "/" + forwardMillis + "/" + uptimeMillis;
    }
}
