package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Gives a message that came through another protocol the properties that AMQP has for what it says of itself. */
final class ForeignProperties {
    /** Only the delivery mode, which says that it is persistent. */
    private static final ByteBuffer PERSISTENT =
            ByteBuffer.wrap(new byte[] {0x10, 0, 2}).asReadOnlyBuffer();

    private ForeignProperties() {}

    static ByteBuffer of(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        Dialect origin = delivery.message().origin();
        long seconds = origin.property(envelope, Dialect.TIMESTAMP) instanceof Value.Time time
                ? time.epochSeconds()
                : delivery.timeMillis() / 1000;
        Properties properties = Properties.stored(PERSISTENT.duplicate());
        if (seconds > 0) {
            properties = properties.withTimestamp(seconds);
        }
        for (Property property : AmqpDialect.SHARED_TEXTS) {
            Value value = origin.property(envelope, property.label());
            if (value != null && fits(value.show())) {
                properties = properties.with(property, value.show());
            }
        }
        Map<String, Value> headers = new LinkedHashMap<>(origin.headers(envelope));
        headers.keySet().removeIf(name -> !fits(name));
        return headers.isEmpty()
                ? properties.bytes()
                : properties.withHeaders(Set.of(), headers).bytes();
    }

    /** Another protocol's routing key may be longer than AMQP allows, and is then left out. */
    static String routingKeyOf(Envelope envelope) {
        return envelope.dialect() == AmqpDialect.ID || fits(envelope.routingKey()) ? envelope.routingKey() : "";
    }

    private static boolean fits(String text) {
        return Text.encode(text).length <= WireWriter.MAX_SHORT_STRING_BYTES;
    }
}
