package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.session.PropertyTable;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Turns named properties into AMQP's bytes, and back. */
public final class AmqpPropertyTable implements PropertyTable {
    private static final int MAX_DEPTH = 32;

    @Override
    public Envelope envelopeOf(Session session, String exchange, String routingKey, Map<String, Value> properties) {
        if (Text.encode(routingKey).length > WireWriter.MAX_SHORT_STRING_BYTES) {
            throw Refusal.precondition("a routing key may have at most 255 bytes");
        }
        try {
            return IncomingProperties.envelopeOf(exchange, routingKey, encode(properties), session, null);
        } catch (AmqpException invalid) {
            throw Refusal.precondition(invalid.text());
        }
    }

    @Override
    public Map<String, Value> propertiesOf(Delivery delivery) {
        Properties properties = Properties.stored(OutgoingProperties.of(delivery));
        Map<String, Value> named = new LinkedHashMap<>();
        for (Property property : Property.values()) {
            if (properties.has(property)) {
                WireReader in = properties.read(property);
                named.put(
                        property.label(),
                        switch (property) {
                            case HEADERS -> new Value.Table(in.table());
                            case DELIVERY_MODE, PRIORITY -> new Value.Whole(in.octet());
                            case TIMESTAMP -> new Value.Whole(in.longInt());
                            default -> new Value.Chars(in.shortString());
                        });
            }
        }
        return named;
    }

    private static Properties encode(Map<String, Value> named) {
        Map<String, Value> left = new TreeMap<>(named);
        WireWriter out = new WireWriter().shortInt(0);
        int flags = 0;
        for (Property property : Property.values()) {
            Value value = left.remove(property.label());
            if (value != null && !(value instanceof Value.Nothing)) {
                flags |= property.flag();
                write(out, property, value);
            }
        }
        if (!left.isEmpty()) {
            throw Refusal.precondition(
                    "there is no property '" + left.keySet().iterator().next() + "'; put your own in 'headers'");
        }
        if (out.sizeBytes() > Frames.MAX_FRAME_BYTES / 2) {
            throw Refusal.precondition("the properties may take at most " + Frames.MAX_FRAME_BYTES / 2 + " bytes");
        }
        return new Properties(out.written().putShort(0, (short) flags), MAX_DEPTH);
    }

    private static void write(WireWriter out, Property property, Value value) {
        switch (property) {
            case HEADERS -> {
                if (!(value instanceof Value.Table table)) {
                    throw invalid(property, "an object");
                }
                out.table(table.fields());
            }
            case DELIVERY_MODE, PRIORITY -> out.octet((int) whole(property, value, 255));
            case TIMESTAMP -> out.longInt(whole(property, value, Long.MAX_VALUE));
            default -> {
                byte[] text = Text.encode(value.show());
                boolean isText = value instanceof Value.Chars || value instanceof Value.Whole;
                if (!isText || text.length > WireWriter.MAX_SHORT_STRING_BYTES) {
                    throw invalid(property, "a string of at most 255 bytes");
                }
                out.shortString(text);
            }
        }
    }

    /** Command-line tools send numbers as digits. */
    private static long whole(Property property, Value value, long max) {
        String digits = value.show();
        if (!digits.matches("\\d{1,18}") || Long.parseLong(digits) > max) {
            throw invalid(property, "a whole number from 0 to " + max);
        }
        return Long.parseLong(digits);
    }

    private static Refusal invalid(Property property, String expected) {
        return Refusal.precondition("the property '" + property.label() + "' must be " + expected);
    }
}
