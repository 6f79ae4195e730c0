package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.TypedFields;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.BasicProperties;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;

/** Gives a message that came through another protocol the properties that AMQP has for what it says of itself. */
final class ForeignProperties {
    private static final int PERSISTENT = 2;

    /** Headers that do not fit are left out. It leaves room in a frame for the other properties, and for what is added. */
    private static final int MAX_HEADERS_BYTES = Frames.MAX_FRAME_BYTES - 4096;

    private ForeignProperties() {}

    static ByteBuffer of(Delivery delivery) {
        return of(delivery.message().envelope(), delivery.message().origin(), delivery.timeMillis());
    }

    static ByteBuffer of(Envelope envelope, Dialect origin, long timeMillis) {
        BasicProperties basic = origin.basicProperties(envelope, timeMillis);
        WireWriter out = new WireWriter().shortInt(0);
        int flags = 0;
        for (Property property : Property.values()) {
            int before = out.sizeBytes();
            write(out, property, basic, envelope);
            flags |= out.sizeBytes() > before ? property.flag() : 0;
        }
        return out.written().putShort(0, (short) flags);
    }

    /** Writes a property if the message has it. */
    private static void write(WireWriter out, Property property, BasicProperties basic, Envelope envelope) {
        String text = basic.texts().get(property.label());
        Long seconds = basic.epochSeconds();
        if (text != null && fits(text)) {
            out.shortString(text);
        } else if (property == Property.HEADERS && !basic.headers().isEmpty()) {
            out.sized(() -> TypedFields.writeFields(out, basic.headers(), MAX_HEADERS_BYTES));
        } else if (property == Property.DELIVERY_MODE && envelope.persistent()) {
            out.octet(PERSISTENT);
        } else if (property == Property.PRIORITY && envelope.priority() != Envelope.NO_PRIORITY) {
            out.octet(envelope.priority());
        } else if (property == Property.EXPIRATION && envelope.ttlMillis() != Envelope.NO_TTL) {
            out.shortString(Long.toString(envelope.ttlMillis()));
        } else if (property == Property.TIMESTAMP && seconds != null) {
            out.longInt(seconds);
        }
    }

    /** Another protocol's routing key may be longer than AMQP allows, and is then left out. */
    static String routingKeyOf(Envelope envelope) {
        return envelope.dialect() == AmqpDialect.ID || fits(envelope.routingKey()) ? envelope.routingKey() : "";
    }

    private static boolean fits(String text) {
        return Text.encode(text).length <= WireWriter.MAX_SHORT_STRING_BYTES;
    }
}
