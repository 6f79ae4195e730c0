package dev.braidmq.amqp10;

import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.WithClient;
import dev.braidmq.broker.protocol.Protocols;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.junit.jupiter.api.AfterEach;

/** A base for tests of a broker that speaks both versions of AMQP, with one client of 0-9-1. */
public abstract class WithAmqp10 extends WithClient {
    private final List<AutoCloseable> opened = new ArrayList<>();

    protected WithAmqp10() {
        this(new Amqp10Descriptor());
    }

    WithAmqp10(Amqp10Descriptor descriptor) {
        super(Protocols.of(new AmqpDescriptor(), descriptor));
    }

    @AfterEach
    final void closeClients() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    /** Returns a socket on which nothing has been sent. */
    protected final RawPeer socket() throws IOException {
        var peer = new RawPeer(broker.address("amqp"));
        opened.add(peer);
        return peer;
    }

    /** Returns a socket that has logged in and begun a session. */
    protected final RawPeer peer() throws IOException {
        return socket().start("guest", "guest");
    }

    /** Returns a connection of ProtonJ2's client. */
    protected final org.apache.qpid.protonj2.client.Connection proton() throws Exception {
        var container = org.apache.qpid.protonj2.client.Client.create();
        opened.add(container);
        var address = broker.address("amqp");
        return container.connect(
                address.getHostString(),
                address.getPort(),
                new ConnectionOptions().user("guest").password("guest"));
    }

    /** Returns a connection of RabbitMQ's client for AMQP 1.0, without recovery. */
    protected final com.rabbitmq.client.amqp.Connection rabbit() {
        var environment = new AmqpEnvironmentBuilder().build();
        opened.add(environment);
        var address = broker.address("amqp");
        return environment
                .connectionBuilder()
                .host(address.getHostString())
                .port(address.getPort())
                .recovery()
                .activated(false)
                .connectionBuilder()
                .build();
    }
}
