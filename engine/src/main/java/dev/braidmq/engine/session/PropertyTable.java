package dev.braidmq.engine.session;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.util.Map;

/** A message's properties as named values, by AMQP's names. It is how tools read and write them. */
public interface PropertyTable {
    /** Makes an envelope, or refuses as the session's own publish would be. */
    Envelope envelopeOf(Session session, String exchange, String routingKey, Map<String, Value> properties);

    /** Returns the properties that an AMQP consumer would get, with {@code headers} among them. */
    Map<String, Value> propertiesOf(Delivery delivery);
}
