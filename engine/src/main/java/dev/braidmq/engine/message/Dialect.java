package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one protocol's property bytes, for the engine and for the other protocols. By default there is nothing in them.
 */
public interface Dialect {
    // The properties that cross between protocols.
    String MESSAGE_ID = "message_id";
    String CORRELATION_ID = "correlation_id";
    String CONTENT_TYPE = "content_type";
    String CONTENT_ENCODING = "content_encoding";
    String TIMESTAMP = "timestamp";

    /** The group of messages that are to stay in order. */
    String GROUP_ID = "group_id";

    // These cross only between the versions of AMQP.
    String REPLY_TO = "reply_to";
    String TYPE = "type";
    String USER_ID = "user_id";
    String APP_ID = "app_id";

    /** The name by which an operator means the routing key, which to RocketMQ is the tag. */
    String ROUTING_KEY = "routing_key";

    /** A body as the producer's application wrote it, and an envelope that says so. */
    record Inflated(Envelope envelope, ByteBuffer body) {}

    /** The bytes around a body that an AMQP 0-9-1 consumer gets with it, and the type property that says so. */
    record Wrapping(String type, ByteBuffer before, ByteBuffer after) {}

    /** Returns the number by which stored envelopes name this dialect. */
    int id();

    /** Returns the headers as a receiver would see them. */
    default Map<String, Value> headers(Envelope envelope) {
        return Map.of();
    }

    /** Returns one header, if the message has it. This may be asked of every message. */
    default @Nullable Value header(Envelope envelope, String name) {
        return headers(envelope).get(name);
    }

    /** Returns one of the properties that cross between all protocols, or the group, if the message has it. */
    default @Nullable Value property(Envelope envelope, String name) {
        return null;
    }

    /**
     * Returns all that the publisher said of the message, for a consumer of either version of AMQP.
     *
     * @param arrivalMillis stands in for a timestamp in a protocol where that is not the publisher's choice
     */
    default BasicProperties basicProperties(Envelope envelope, long arrivalMillis) {
        Map<String, String> texts = new HashMap<>();
        for (String name : List.of(MESSAGE_ID, CORRELATION_ID, CONTENT_TYPE, CONTENT_ENCODING)) {
            Value value = property(envelope, name);
            if (value != null) {
                texts.put(name, value.show());
            }
        }
        long seconds =
                property(envelope, TIMESTAMP) instanceof Value.Time time ? time.epochSeconds() : arrivalMillis / 1000;
        return new BasicProperties(texts, seconds > 0 ? seconds : null, TypedValue.allOf(headers(envelope)));
    }

    /** Returns what an AMQP 0-9-1 consumer gets around the body, if anything. Every other reader gets the body alone. */
    default @Nullable Wrapping wrapping(Envelope envelope) {
        return null;
    }

    /** Returns the keys that the message can be looked up by in a topic. */
    default List<String> keys(Envelope envelope) {
        return List.of();
    }

    /**
     * Returns the value of the header or property that orders the message, or null if it has none.
     *
     * @param name its name, or null for the one that the protocol itself has for that purpose
     */
    default @Nullable String orderKey(Envelope envelope, @Nullable String name) {
        if (name == null) {
            return null;
        }
        if (name.equals(ROUTING_KEY)) {
            return envelope.routingKey().isEmpty() ? null : envelope.routingKey();
        }
        Value value = name.equals(CORRELATION_ID)
                ? property(envelope, name)
                : headers(envelope).get(name);
        return value == null ? null : value.show();
    }

    /**
     * Returns where the message last died on another broker, if its properties say so. Its publisher may have made that up.
     */
    default @Nullable LastDeath deathElsewhere(Envelope envelope) {
        return null;
    }

    /** Returns the envelope of a dead letter that is given a fresh start. */
    default Envelope revived(Envelope envelope) {
        return envelope;
    }

    /** Returns the envelope with some headers set whose names begin with "x-", or the same one if the protocol cannot do that. */
    default Envelope withHeaders(Envelope envelope, Map<String, Value> set) {
        return envelope;
    }

    /** Whether the protocol's client compressed the body without its application knowing. */
    default boolean isCompressed(Envelope envelope) {
        return false;
    }

    /** Inflates such a body, or returns null if it is corrupt or too large. */
    default @Nullable Inflated inflate(Envelope envelope, ByteBuffer body) {
        return null;
    }
}
