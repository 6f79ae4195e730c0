package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryListener;
import dev.braidmq.broker.fixture.TestBroker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Java client's automatic recovery, across a restart of the broker. */
class AutomaticRecoveryTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithAmqp.PROTOCOLS);

    @Test
    void clientRestoresItsTopologyAndConsumersByItself() throws Exception {
        var factory = broker.factory();
        factory.setAutomaticRecoveryEnabled(true);
        factory.setNetworkRecoveryInterval(50);
        // The broker comes back on another port, and the client must not dial the old one meanwhile.
        var addresses = new AtomicReference<>(addresses());
        var connection = factory.newConnection(null, (AddressResolver) addresses::get);
        var client = broker.client(connection);
        var recovered = recoveryOf((Recoverable) connection);
        client.channel().exchangeDeclare("events", "fanout", false);
        var subscription = client.channel().queueDeclare().getQueue();
        client.channel().queueBind(subscription, "events", "");
        var events = client.consumeWithoutAcks(subscription);
        client.queue("jobs");
        client.fill("jobs", "interrupted", "waiting");
        var jobs = client.consume("jobs", 1, Map.of());
        assertThat(jobs.take(1)).containsExactly("interrupted");

        addresses.set(List.of());
        broker.restart();
        addresses.set(addresses());

        assertThat(recovered.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isTrue();
        var again = jobs.next();
        assertThat(mark(again)).isEqualTo("interrupted*");
        client.ack(again);
        assertThat(jobs.take(1)).containsExactly("waiting");
        client.publish("events", "", "after");
        assertThat(events.take(1)).containsExactly("after");
    }

    private List<Address> addresses() {
        var address = broker.address("amqp");
        return List.of(new Address(address.getHostString(), address.getPort()));
    }

    private static CountDownLatch recoveryOf(Recoverable connection) {
        var recovered = new CountDownLatch(1);
        connection.addRecoveryListener(new RecoveryListener() {
            @Override
            public void handleRecovery(Recoverable source) {
                recovered.countDown();
            }

            @Override
            public void handleRecoveryStarted(Recoverable source) {}
        });
        return recovered;
    }
}
