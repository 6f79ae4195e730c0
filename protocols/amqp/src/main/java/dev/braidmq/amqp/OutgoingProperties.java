package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Adds what the engine knows of a delivery to the publisher's properties, as the headers that RabbitMQ would add. */
final class OutgoingProperties {
    private OutgoingProperties() {}

    static ByteBuffer of(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        Delivery.Position position = delivery.position();
        if (envelope.deaths().isEmpty() && delivery.returnCount() == 0 && position == null) {
            return published(delivery);
        }
        Properties properties = Properties.stored(published(delivery));
        Map<String, Value> added = new LinkedHashMap<>();
        if (!envelope.deaths().isEmpty()) {
            addDeaths(envelope.deaths(), added);
            properties = properties.with(Property.EXPIRATION, null);
        }
        if (delivery.returnCount() > delivery.excusedCount()) {
            added.put("x-delivery-count", new Value.Whole((long) delivery.returnCount() - delivery.excusedCount()));
        }
        if (delivery.excusedCount() > 0) {
            added.put("x-acquired-count", new Value.Whole(delivery.returnCount()));
        }
        if (position != null) {
            added.put("x-stream-offset", new Value.Whole(position.offset()));
            if (position.partitions() > 1) {
                added.put("x-stream-partition", new Value.Whole(position.partition()));
            }
        }
        return properties.withHeaders(Set.of(), added).bytes();
    }

    private static ByteBuffer published(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        return envelope.dialect() == AmqpDialect.ID ? envelope.properties() : ForeignProperties.of(delivery);
    }

    static void addDeaths(List<Death> deaths, Map<String, Value> headers) {
        headers.put(
                "x-death",
                new Value.Array(deaths.stream().map(OutgoingProperties::tableOf).toList()));
        deaths.stream().filter(Death::first).forEach(first -> addSummary("x-first-death-", first, headers));
        addSummary("x-last-death-", deaths.get(0), headers);
    }

    private static void addSummary(String prefix, Death death, Map<String, Value> headers) {
        headers.put(prefix + "exchange", new Value.Chars(death.exchange()));
        headers.put(prefix + "queue", new Value.Chars(death.queue()));
        headers.put(prefix + "reason", new Value.Chars(death.reason().name().toLowerCase(Locale.ROOT)));
    }

    private static Value tableOf(Death death) {
        Map<String, Value> fields = new LinkedHashMap<>();
        addSummary("", death, fields);
        fields.put("count", new Value.Whole(death.count()));
        fields.put("time", new Value.Time(death.timeMillis() / 1000));
        fields.put(
                "routing-keys",
                new Value.Array(death.routingKeys().stream()
                        .<Value>map(Value.Chars::new)
                        .toList()));
        if (death.ttlMillis() != Envelope.NO_TTL) {
            fields.put("original-expiration", new Value.Chars(Long.toString(death.ttlMillis())));
        }
        return new Value.Table(fields);
    }
}
