package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import org.jspecify.annotations.Nullable;

/** What the engine keeps of a message's header. The rest of that belongs to one delivery. */
record Header(@Nullable Boolean durable, int priority, long ttlMillis) {
    static final Header NONE = new Header(null, Envelope.NO_PRIORITY, Envelope.NO_TTL);

    private static final int MAX_PRIORITY = 255;
    static final long MAX_TTL_MILLIS = 0xFFFF_FFFFL;
    private static final int PERSISTENT = 2;
    private static final int FIELD_COUNT = 5;

    /** Reads a header's list, or throws {@link InvalidInput}. */
    static Header of(Encoded list) {
        Encoded durable = list.item(0);
        if (!durable.isNull() && durable.kind() != Kind.BOOLEAN) {
            throw InvalidInput.undecodable("a message's durable must be a boolean");
        }
        return new Header(
                durable.isNull() ? null : durable.isTrue(),
                (int) numberOr(Envelope.NO_PRIORITY, list.item(1), "priority", MAX_PRIORITY),
                numberOr(Envelope.NO_TTL, list.item(2), "ttl", MAX_TTL_MILLIS));
    }

    /** Writes the section for a delivery. */
    static void write(TypeWriter out, Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        int failures = Math.max(
                0,
                delivery.returnCount()
                        - Math.max(delivery.excusedCount(), delivery.amendment().untriedCount()));
        int start = Section.HEADER.begin(out).begin();
        out.flag(envelope.persistent());
        if (envelope.priority() == Envelope.NO_PRIORITY) {
            out.nothing();
        } else {
            out.number(Kind.UBYTE, envelope.priority());
        }
        if (envelope.ttlMillis() == Envelope.NO_TTL) {
            out.nothing();
        } else {
            out.number(Kind.UINT, Math.min(envelope.ttlMillis(), MAX_TTL_MILLIS));
        }
        out.flag(!delivery.redelivered()
                && delivery.returnCount() == 0
                && envelope.deaths().isEmpty());
        out.number(Kind.UINT, failures).endList(start, FIELD_COUNT);
    }

    /** Fills in what it lacks from the annotations in which RabbitMQ's streams have kept the properties of AMQP 0-9-1. */
    Header orFrom(Encoded annotations) {
        Encoded mode = annotations.get("x-basic-delivery-mode");
        String expiration = annotations.get("x-basic-expiration").textOrNull();
        return new Header(
                durable != null ? durable : (mode.kind().isInteger() && mode.number() == PERSISTENT),
                priority != Envelope.NO_PRIORITY
                        ? priority
                        : (int) numberOr(
                                priority, annotations.get("x-basic-priority"), "x-basic-priority", MAX_PRIORITY),
                ttlMillis == Envelope.NO_TTL && expiration != null && expiration.matches("\\d{1,10}")
                        ? Long.parseLong(expiration)
                        : ttlMillis);
    }

    private static long numberOr(long absent, Encoded value, String name, long max) {
        if (value.isNull()) {
            return absent;
        } else if (!value.kind().isInteger() || value.number() < 0 || value.number() > max) {
            throw InvalidInput.undecodable("a message's " + name + " must be a whole number from 0 to " + max);
        }
        return value.number();
    }
}
