package dev.braidmq.engine.delivery;

import dev.braidmq.engine.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way to a consumer, valid only during {@link Consumer#deliver}.
 *
 * @param timeMillis when it joined its queue or topic
 * @param redelivered whether a consumer may have seen it before
 * @param returnCount how often it has come back, where the queue counts that, and otherwise 0
 * @param excusedCount how many of those times do not count towards the delivery limit
 * @param waitsForCommit whether it may leave only once all that was done so far is committed
 * @param position where it is in its topic, if it is from one
 * @param stillReady how many more its queue has ready
 */
public record Delivery(
        Message message,
        long timeMillis,
        boolean redelivered,
        int returnCount,
        int excusedCount,
        boolean waitsForCommit,
        @Nullable Position position,
        long stillReady) {

    /** Makes one that has no excused returns. */
    public Delivery(
            Message message,
            long timeMillis,
            boolean redelivered,
            int returnCount,
            boolean waitsForCommit,
            @Nullable Position position,
            long stillReady) {
        this(message, timeMillis, redelivered, returnCount, 0, waitsForCommit, position, stillReady);
    }

    /** A place in a topic that has so many partitions. */
    public record Position(int partition, int partitions, long offset) {}
}
