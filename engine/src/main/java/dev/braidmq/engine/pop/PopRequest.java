package dev.braidmq.engine.pop;

import org.jspecify.annotations.Nullable;

/**
 * Asks for messages of a topic that a group has not acknowledged and that are not invisible.
 *
 * @param partition one partition, or {@link #ANY_PARTITION}
 * @param maxBytes bounds the bodies and properties together. The first message is taken however large it is.
 * @param waitMillis how long to wait if there is nothing, which is cut to {@link Pops#MAX_WAIT_MILLIS}
 * @param inOrder whether a message waits for all earlier ones of its key. One without a key has its partition for a key.
 *     A batch may hold several messages of a key, in their order.
 * @param fromFirst whether a group that has no offset starts at the oldest message. Otherwise it starts at the end of a
 *     partition, or at 0 if the message there is less than ten minutes old.
 * @param maxAttempts how often a message is delivered before it becomes a dead letter, or 0 for the group's setting
 * @param attemptId what a client sends again if it got no answer. What the first request took then comes back at once,
 *     and that delivery is not counted.
 * @param renewFor the id of a client whose leases are renewed, for up to three hours, while the session is open. Their
 *     receipts stay the same.
 */
public record PopRequest(
        String group,
        String topic,
        int partition,
        int maxCount,
        int maxBytes,
        long invisibleMillis,
        long waitMillis,
        boolean inOrder,
        boolean fromFirst,
        int maxAttempts,
        @Nullable String attemptId,
        @Nullable String renewFor) {
    public static final int ANY_PARTITION = -1;
}
