package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;

/** Adds what the engine knows of a delivery to the publisher's properties, as the headers that RabbitMQ would add. */
final class OutgoingProperties {
    private OutgoingProperties() {}

    static ByteBuffer of(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        Map<String, Value> added = DeathHeaders.addedTo(delivery.addedHeaders(), envelope.deaths());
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
