package dev.braidmq.amqp.scenarios;

import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.WithClient;
import dev.braidmq.broker.protocol.Protocols;

/** A base for tests of a broker that speaks only AMQP, with one client. */
abstract class WithAmqp extends WithClient {
    static final Protocols PROTOCOLS = Protocols.of(new AmqpDescriptor());

    WithAmqp() {
        super(PROTOCOLS);
    }
}
