package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Adds what the engine knows of a delivery to the publisher's properties, as the headers that RabbitMQ would add. */
final class OutgoingProperties {
    /** It leaves room for the rest of a content header's frame, and for the type of a wrapped body. */
    private static final int MAX_BYTES = Frames.MAX_FRAME_BYTES - 64;

    private OutgoingProperties() {}

    /** What consumers have added is left out if it would make a frame that no client takes. */
    static ByteBuffer of(Delivery delivery) {
        ByteBuffer all = with(delivery, delivery.addedHeaders());
        if (all.remaining() <= MAX_BYTES) {
            return all;
        }
        Map<String, Value> fewer = new LinkedHashMap<>(delivery.addedHeaders());
        fewer.entrySet().removeAll(delivery.amendment().headers().entrySet());
        return with(delivery, fewer);
    }

    private static ByteBuffer with(Delivery delivery, Map<String, Value> headers) {
        Envelope envelope = delivery.message().envelope();
        Map<String, Value> added = DeathHeaders.addedTo(headers, envelope.deaths());
        if (added.isEmpty()) {
            return published(delivery);
        }
        Properties properties = Properties.stored(published(delivery));
        if (!envelope.deaths().isEmpty()) {
            properties = properties.with(Property.EXPIRATION, null);
        }
        return properties.withHeaders(Set.of(), added).bytes();
    }

    private static ByteBuffer published(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        return envelope.dialect() == AmqpDialect.ID ? envelope.properties() : ForeignProperties.of(delivery);
    }
}
