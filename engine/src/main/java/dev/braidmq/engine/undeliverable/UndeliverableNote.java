package dev.braidmq.engine.undeliverable;

import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;

/**
 * What the undeliverable store knows of a message. It is logged in the message's blob, in the place of the body.
 *
 * @param source where the message was; whoever may read that may see it
 * @param target where a redrive sends it: an exchange, a queue, a channel or a topic
 * @param partition the partition of a transaction's topic, and otherwise 0
 */
public record UndeliverableNote(UndeliverableReason reason, Address source, Address target, int partition) {
    /** An address cannot have the default exchange's empty name, so it has the one that permissions use. */
    private static final String DEFAULT_EXCHANGE = "amq.default";

    public UndeliverableNote(UndeliverableReason reason, Address source, Address target) {
        this(reason, source, target, 0);
    }

    public static Address exchange(String name) {
        return Address.of(Address.Kind.EXCHANGE, name.isEmpty() ? DEFAULT_EXCHANGE : name);
    }

    public static UndeliverableNote read(ByteBuffer bytes) {
        FieldReader in = new FieldReader(bytes);
        return new UndeliverableNote(
                UndeliverableReason.ofLane(in.integer()),
                Address.parse(Fields.readText(in)),
                Address.parse(Fields.readText(in)),
                in.integer());
    }

    /** Returns the target's name as the router knows it. */
    public String exchangeName() {
        return target.name().equals(DEFAULT_EXCHANGE) ? "" : target.name();
    }

    ByteBuffer toBytes() {
        FieldWriter out = new FieldWriter().number(reason.lane());
        Fields.writeText(out, source.toString());
        Fields.writeText(out, target.toString());
        return out.number(partition).written();
    }
}
