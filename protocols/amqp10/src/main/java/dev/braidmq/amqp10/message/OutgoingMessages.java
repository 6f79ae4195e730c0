package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Encodes deliveries: a header and annotations as RabbitMQ gives them, and then the bare message as it came. */
public final class OutgoingMessages {
    private final Engine engine;
    private final TypeWriter out = new TypeWriter();

    // Most messages have come the same way as the one before.
    private final TypeWriter route = new TypeWriter();
    private String exchange = "";
    private String routingKey = "";

    public OutgoingMessages(Engine engine) {
        this.engine = engine;
    }

    /** Returns a message from any protocol. It is valid as long as the delivery is, and until the next call, unless it is kept. */
    public Payload payloadOf(Delivery delivery) {
        Sections sections = Sections.of(delivery);
        Header.write(out.reset(), delivery);
        writeAnnotations(delivery, sections);
        ByteBuffer bytes = sections.bytes();
        int insertsStart = sections.insertsStart();
        out.raw(bytes, sections.bareStart(), insertsStart - sections.bareStart());
        return new Payload(
                out.written(), bytes.slice(insertsStart, bytes.limit() - insertsStart), delivery.message(), engine);
    }

    private void writeAnnotations(Delivery delivery, Sections sections) {
        Envelope envelope = delivery.message().envelope();
        List<Death> deaths = envelope.deaths();
        Map<String, Value> added = addedTo(delivery);
        int start = Section.MESSAGE_ANNOTATIONS.begin(out).begin();
        int count = sections.copyAnnotations(out, name -> added.containsKey(name) || isOwn(name, deaths));
        writeRoute(envelope);
        count += 2;
        for (Map.Entry<String, Value> one : added.entrySet()) {
            if (!isOwn(one.getKey(), deaths)) {
                TypedValues.write(out.symbol(one.getKey()), TypedValue.of(one.getValue()));
                count++;
            }
        }
        if (!deaths.isEmpty()) {
            Annotations.writeDeaths(out.symbol(Annotations.DEATHS), deaths);
            count++;
        }
        out.endMap(start, count);
    }

    private static Map<String, Value> addedTo(Delivery delivery) {
        List<Death> deaths = delivery.message().envelope().deaths();
        if (deaths.isEmpty()) {
            return delivery.addedHeaders();
        }
        Map<String, Value> added = new LinkedHashMap<>(delivery.addedHeaders());
        DeathHeaders.addSummaries(deaths, added);
        return added;
    }

    /** Whether the broker writes an annotation itself, in place of any that a client gave. */
    private static boolean isOwn(String name, List<Death> deaths) {
        return name.equals(Annotations.EXCHANGE)
                || name.equals(Annotations.ROUTING_KEY)
                || (name.equals(Annotations.DEATHS) && !deaths.isEmpty());
    }

    private void writeRoute(Envelope envelope) {
        if (route.sizeBytes() == 0
                || !exchange.equals(envelope.exchange())
                || !routingKey.equals(envelope.routingKey())) {
            exchange = envelope.exchange();
            routingKey = envelope.routingKey();
            route.reset()
                    .symbol(Annotations.EXCHANGE)
                    .string(exchange)
                    .symbol(Annotations.ROUTING_KEY)
                    .string(routingKey);
        }
        out.raw(route.written());
    }
}
