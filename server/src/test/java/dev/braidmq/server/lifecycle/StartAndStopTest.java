package dev.braidmq.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starting and stopping a broker inside another program. */
class StartAndStopTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void startedBrokerListensOnLoopbackAndIsReady() throws Exception {
        assertThat(broker.running().addresses().keySet())
                .containsExactly("amqp", "nsq", "nsq-http", "nsq-lookup", "redis", "rocketmq", "rocketmq-grpc", "http");
        assertThat(broker.address("amqp").getAddress().isLoopbackAddress()).isTrue();
        assertThat(broker.http().status("/health/ready")).isEqualTo(200);
        assertThat(broker.http().status("/health")).isEqualTo(200);
    }

    @Test
    void listenerCanBeOff() throws Exception {
        assertThat(broker.set("http-port", "off").running().addresses())
                .containsOnlyKeys("amqp", "nsq", "nsq-http", "nsq-lookup", "redis", "rocketmq", "rocketmq-grpc");
    }

    @Test
    void stoppingTellsClientsWhy() throws Exception {
        var client = broker.client();
        var stopped = broker.running().stopped();
        assertThat(stopped).isNotDone();

        broker.stop();

        assertThat(stopped).isCompleted();
        assertThat(client.awaitClose()).startsWith("connection 320 CONNECTION_FORCED");
    }

    @Test
    void secondBrokerOnTheSameFolderIsRefusedAndTheFirstGoesOn() throws Exception {
        var client = broker.client();

        assertThatThrownBy(() -> Server.start(broker.settings()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(broker.dataDir().toString());

        client.queue("q");
        assertThat(client.routes("", "q")).isTrue();
    }

    @Test
    void startThatFailsOnATakenPortLeavesTheFolderFree() throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            broker.set("http-port", taken.getLocalPort());
            assertThatThrownBy(() -> Server.start(broker.settings()))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll("" + taken.getLocalPort(), "--http-port");
        }

        assertThat(broker.set("http-port", 0).http().status("/health/ready")).isEqualTo(200);
    }
}
