package dev.braidmq.engine.keyed;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which keys hold a queue's backlog.
 *
 * @param byOrder up to ten keys of {@code order-by}, the one with the most ready messages first
 * @param byFairness the same for {@code fair-by}
 * @param oldestBlocked of the keys whose ready messages may not go, the one that is held by the oldest message
 * @param estimated whether the backlog is too large to read, so that counts come from an even sample
 */
public record KeyReport(
        List<KeyStatus> byOrder,
        List<KeyStatus> byFairness,
        @Nullable Blocked oldestBlocked,
        boolean estimated) {
    /**
     * One key.
     *
     * @param key null for the messages that have none
     * @param out how many of its messages consumers hold
     * @param oldestMillis when the oldest of its ready messages that was seen arrived
     */
    public record KeyStatus(@Nullable String key, long ready, long out, long oldestMillis) {}

    /**
     * A key whose ready messages may not go.
     *
     * @param sinceMillis when the message that holds it arrived
     */
    public record Blocked(KeyStatus status, Reason reason, long sinceMillis) {}

    /** What holds a key. */
    public enum Reason {
        UNACKNOWLEDGED,
        RETRY,
        IN_FLIGHT_LIMIT
    }
}
