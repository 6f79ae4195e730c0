package dev.braidmq.engine.catalog;

/**
 * What a queue, channel or group has yet to finish.
 *
 * @param oldestAgeMillis how long the oldest ready or unacknowledged message has been there, or 0
 */
public record Backlog(long ready, long unacknowledged, long delayed, long oldestAgeMillis, int consumers) {
    public long unfinished() {
        return ready + unacknowledged;
    }
}
