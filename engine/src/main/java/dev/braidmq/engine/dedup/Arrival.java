package dev.braidmq.engine.dedup;

/**
 * How a message comes to a queue or topic.
 *
 * @param mayRepeat false for one that the broker or an operator sends again on purpose
 * @param lateMillis how long ago it was sent or came due, which is when it counts as having come
 */
public record Arrival(boolean mayRepeat, long lateMillis) {
    public static final Arrival NEW = new Arrival(true, 0);
    public static final Arrival RETURNING = new Arrival(false, 0);

    /** Returns that of a new message which has waited in the broker for so long. */
    public static Arrival late(long millis) {
        return new Arrival(true, Math.max(0, millis));
    }
}
