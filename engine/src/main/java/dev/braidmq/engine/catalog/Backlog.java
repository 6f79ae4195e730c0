package dev.braidmq.engine.catalog;

/**
 * What a queue, channel or group has yet to finish.
 *
 * @param delayed those that wait on timers, and the deferred ones
 * @param deferred those that have come back, and wait in their places
 * @param oldestAgeMillis how long the oldest unfinished message has been there, or 0
 */
public record Backlog(
        long ready, long unacknowledged, long delayed, long deferred, long oldestAgeMillis, int consumers) {
    /** Makes one of something in which no message can be deferred. */
    public Backlog(long ready, long unacknowledged, long delayed, long oldestAgeMillis, int consumers) {
        this(ready, unacknowledged, delayed, 0, oldestAgeMillis, consumers);
    }

    public long unfinished() {
        return ready + unacknowledged + deferred;
    }
}
