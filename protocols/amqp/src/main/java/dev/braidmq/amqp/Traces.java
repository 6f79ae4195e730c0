package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/** Copies what a channel or an AMQP 1.0 session publishes and is delivered to {@code amq.rabbitmq.trace}, in RabbitMQ's form. */
final class Traces implements Firehose.Tracer {
    /** A trace must fit a frame, and one that a link brings back must not grow for ever. */
    private static final int MAX_PROPERTY_BYTES = 64 << 10;

    /** How many routing keys and queues are named in a trace that would be larger. */
    private static final int FEW_NAMES = 64;

    private final Engine engine;
    private final String node;

    Traces(Engine engine, String node) {
        this.engine = engine;
        this.node = node;
    }

    @Override
    public void publishing(Firehose.Client client, Message message) {
        Envelope envelope = message.envelope();
        List<String> queues = client.publisher().beginTraced(envelope);
        ByteBuffer properties = envelope.dialect() == AmqpDialect.ID
                ? envelope.properties()
                : ForeignProperties.of(envelope, engine.dialectOf(envelope), engine.nowMillis());
        Trace trace = new Trace(client, node, message, properties, envelope.allKeys());
        trace.send(
                engine.firehose(),
                "publish." + envelope.exchange(),
                (out, most) -> names(out, "routed_queues", queues, most));
    }

    @Override
    public void delivered(Firehose.Client client, String queue, Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        if (!envelope.exchange().equals(StandardExchanges.TRACE)) {
            List<String> keys = Stream.concat(
                            Stream.of(ForeignProperties.routingKeyOf(envelope)), envelope.copyKeys().stream())
                    .toList();
            new Trace(client, node, delivery.message(), OutgoingProperties.of(delivery), keys)
                    .send(
                            engine.firehose(),
                            "deliver." + queue,
                            (out, most) -> number(out, "redelivered", delivery.redelivered() ? 1 : 0));
        }
    }

    private record Trace(
            Firehose.Client client, String node, Message message, ByteBuffer properties, List<String> keys) {
        void send(Firehose firehose, String key, ObjIntConsumer<WireWriter> more) {
            ByteBuffer bytes = encode(true, more);
            bytes = bytes.remaining() <= MAX_PROPERTY_BYTES ? bytes : encode(false, more);
            Envelope envelope = AmqpDialect.ownEnvelope(StandardExchanges.TRACE, shortened(key), bytes);
            firehose.send(client.rights().vhost(), message.withEnvelope(envelope));
        }

        private ByteBuffer encode(boolean isWhole, ObjIntConsumer<WireWriter> more) {
            int mostNames = isWhole ? Integer.MAX_VALUE : FEW_NAMES;
            WireWriter out = new WireWriter().shortInt(Property.HEADERS.flag());
            out.sized(() -> {
                text(out, "exchange_name", message.envelope().exchange());
                names(out, "routing_keys", keys, mostNames);
                out.shortString("properties").octet('F').sized(() -> writeProperties(out, isWhole));
                text(out, "node", node);
                text(out, "vhost", client.rights().vhost().name());
                text(out, "connection", client.connection());
                number(out, "channel", client.channel());
                text(out, "user", client.rights().principal().name());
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
