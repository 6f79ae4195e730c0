package dev.braidmq.engine.delay;

/** How many messages wait on some timers, and the total size of their bodies. */
public record Delayed(long count, long bodyBytes) {
    static final Delayed NONE = new Delayed(0, 0);

    /** A checkpoint of format 1 has counts but no sizes, so more bytes may leave than were known of. */
    Delayed plus(long moreCount, long moreBytes) {
        return new Delayed(count + moreCount, Math.max(0, bodyBytes + moreBytes));
    }
}
