package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/** Copies what a channel publishes and is delivered to {@code amq.rabbitmq.trace}, in RabbitMQ's form. */
final class Traces {
    /** A trace must fit a frame, and one that a link brings back must not grow for ever. */
    private static final int MAX_PROPERTY_BYTES = 64 << 10;

    /** How many routing keys and queues are named in a trace that would be larger. */
    private static final int FEW_NAMES = 64;

    private Traces() {}

    static boolean areOn(AmqpChannel channel) {
        return channel.firehose.traces(channel.session.rights().vhost());
    }

    /** Comes before the publish itself, which may deliver the message. It refuses what that would. */
    static void publishing(AmqpChannel channel, Message message) {
        Envelope envelope = message.envelope();
        List<String> queues = channel.session.publisher().beginTraced(envelope);
        Trace trace = new Trace(channel, message, envelope.properties(), envelope.allKeys());
        trace.send("publish." + envelope.exchange(), (out, most) -> names(out, "routed_queues", queues, most));
    }

    static void delivered(AmqpChannel channel, String queue, Delivery delivery, ByteBuffer properties) {
        Envelope envelope = delivery.message().envelope();
        if (!envelope.exchange().equals(StandardExchanges.TRACE)) {
            List<String> keys = Stream.concat(
                            Stream.of(ForeignProperties.routingKeyOf(envelope)), envelope.copyKeys().stream())
                    .toList();
            new Trace(channel, delivery.message(), properties, keys)
                    .send(
                            "deliver." + queue,
                            (out, most) -> number(out, "redelivered", delivery.redelivered() ? 1 : 0));
        }
    }

    private record Trace(AmqpChannel channel, Message message, ByteBuffer properties, List<String> keys) {
        void send(String key, ObjIntConsumer<WireWriter> more) {
            ByteBuffer bytes = encode(true, more);
            bytes = bytes.remaining() <= MAX_PROPERTY_BYTES ? bytes : encode(false, more);
            Envelope envelope = AmqpDialect.ownEnvelope(StandardExchanges.TRACE, shortened(key), bytes);
            channel.firehose.send(channel.session.rights().vhost(), message.withEnvelope(envelope));
        }

        private ByteBuffer encode(boolean isWhole, ObjIntConsumer<WireWriter> more) {
            int mostNames = isWhole ? Integer.MAX_VALUE : FEW_NAMES;
            WireWriter out = new WireWriter().shortInt(Property.HEADERS.flag());
            out.sized(() -> {
                text(out, "exchange_name", message.envelope().exchange());
                names(out, "routing_keys", keys, mostNames);
                out.shortString("properties").octet('F').sized(() -> writeProperties(out, isWhole));
                text(out, "node", channel.owner.protocol.node);
                text(out, "vhost", channel.session.vhostName());
                text(out, "connection", channel.session.connectionName());
                number(out, "channel", channel.number);
                text(out, "user", channel.session.rights().principal().name());
                more.accept(out, mostNames);
            });
            return out.written();
        }

        private void writeProperties(WireWriter out, boolean withHeaders) {
            Properties all = Properties.stored(properties);
            for (Property property : Property.values()) {
                if (!all.has(property) || (property == Property.HEADERS && !withHeaders)) {
                    continue;
                }
                switch (property) {
                    case HEADERS ->
                        out.shortString(property.label())
                                .octet('F')
                                .raw(all.read(property).view());
                    case DELIVERY_MODE, PRIORITY -> number(out, property.label(), all.octet(property));
                    case TIMESTAMP ->
                        number(out, property.label(), all.read(property).longInt());
                    default -> text(out, property.label(), all.read(property).shortString());
                }
            }
        }
    }

    private static void text(WireWriter out, String name, String value) {
        out.shortString(name).octet('S').longString(value);
    }

    private static void number(WireWriter out, String name, long value) {
        if (value == (int) value) {
            out.shortString(name).octet('I').integer((int) value);
        } else {
            out.fields(Map.of(name, new Value.Whole(value)));
        }
    }

    private static void names(WireWriter out, String name, List<String> names, int most) {
        List<Value> some = names.stream()
                .limit(most)
                .<Value>map(one -> new Value.Chars(shortened(one)))
                .toList();
        out.fields(Map.of(name, new Value.Array(some)));
    }

    /** Cuts a text to what a routing key can be. */
    private static String shortened(String text) {
        ByteBuffer sized = new WireWriter().shortString(text).written();
        byte[] bytes = new byte[sized.remaining() - 1];
        sized.get(1, bytes);
        return Text.decode(bytes);
    }
}
