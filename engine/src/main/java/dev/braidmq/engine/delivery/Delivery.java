package dev.braidmq.engine.delivery;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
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
 * @param amendment what consumers have said of it as they gave it back
 */
public record Delivery(
        Message message,
        long timeMillis,
        boolean redelivered,
        int returnCount,
        int excusedCount,
        boolean waitsForCommit,
        @Nullable Position position,
        long stillReady,
        Amendment amendment) {

    /** Makes one that no consumer has amended. */
    public Delivery(
            Message message,
            long timeMillis,
            boolean redelivered,
            int returnCount,
            int excusedCount,
            boolean waitsForCommit,
            @Nullable Position position,
            long stillReady) {
        this(
                message,
                timeMillis,
                redelivered,
                returnCount,
                excusedCount,
                waitsForCommit,
                position,
                stillReady,
                Amendment.NONE);
    }

    /** Makes one that has no excused returns either. */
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

    /** Returns the headers that RabbitMQ adds to a delivery in both versions of AMQP, apart from those of deaths. */
    public Map<String, Value> addedHeaders() {
        if (returnCount == 0 && position == null) {
            return amendment.headers();
        }
        Map<String, Value> added = new LinkedHashMap<>(amendment.headers());
        if (returnCount > excusedCount) {
            added.put("x-delivery-count", new Value.Whole((long) returnCount - excusedCount));
        }
        if (excusedCount > 0) {
            added.put("x-acquired-count", new Value.Whole(returnCount));
        }
        if (position != null) {
            added.put("x-stream-offset", new Value.Whole(position.offset()));
            if (position.partitions() > 1) {
                added.put("x-stream-partition", new Value.Whole(position.partition()));
            }
        }
        return added;
    }

    /** A place in a topic that has so many partitions. */
    public record Position(int partition, int partitions, long offset) {}
}
