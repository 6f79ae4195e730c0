package dev.braidmq.engine.queue.returns;

/**
 * How often a message has come back.
 *
 * @param excused how many of those times were no failure, and so do not count towards the delivery limit
 */
public record ReturnCount(int total, int excused) {
    public static final ReturnCount NEVER = new ReturnCount(0, 0);

    public int failures() {
        return total - excused;
    }

    /** Returns the count after one more return. */
    public ReturnCount next(boolean isFailure) {
        return total == Integer.MAX_VALUE ? this : new ReturnCount(total + 1, isFailure ? excused : excused + 1);
    }
}
