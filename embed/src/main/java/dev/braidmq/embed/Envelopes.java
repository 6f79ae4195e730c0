package dev.braidmq.embed;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.session.PropertyTable;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Value;
import dev.braidmq.server.Server;
import java.util.LinkedHashMap;
import java.util.Map;

/** A message is stored as a persistent AMQP message, so it crosses to the other protocols by the same table. */
final class Envelopes {
    private static final String HEADERS = "headers";
    private static final PropertyTable PROPERTIES = Server.PROTOCOLS.propertyTable();

    private Envelopes() {}

    static Envelope of(Session session, PendingPublish publish) {
        Map<String, Value> properties = new LinkedHashMap<>();
        properties.put("delivery_mode", new Value.Whole(2));
        if (!publish.data.headers.isEmpty()) {
            Map<String, Value> headers = new LinkedHashMap<>();
            publish.data.headers.forEach((name, text) -> headers.put(name, new Value.Chars(text)));
            properties.put(HEADERS, new Value.Table(headers));
        }
        if (!publish.data.id.isEmpty()) {
            properties.put(Dialect.MESSAGE_ID, new Value.Chars(publish.data.id));
        }
        Address address = publish.address;
        String exchange = address.kind() == Address.Kind.EXCHANGE ? address.name() : "";
        String key = address.kind() == Address.Kind.QUEUE ? address.name() : publish.routingKey;
        return PROPERTIES.envelopeOf(session, exchange, key, properties);
    }

    /** Returns a message whose body the caller has yet to fill. */
    static MessageData dataOf(Delivery delivery) {
        Map<String, String> headers = new LinkedHashMap<>();
        Map<String, Value> properties = PROPERTIES.propertiesOf(delivery);
        if (properties.get(HEADERS) instanceof Value.Table table) {
            table.fields().forEach((name, value) -> {
                if (!(value instanceof Value.Table || value instanceof Value.Array || value instanceof Value.Nothing)) {
                    headers.put(name, value.show());
                }
            });
        }
        // The attempt says that, and it would be wrong on a message that is published again.
        headers.remove("x-delivery-count");
        return new MessageData(
                new byte[delivery.message().bodyBytes()],
                headers,
                properties.get(Dialect.MESSAGE_ID) instanceof Value.Chars id ? id.value() : "",
                delivery.message().envelope().routingKey(),
                delivery.returnCount() + 1);
    }
}
