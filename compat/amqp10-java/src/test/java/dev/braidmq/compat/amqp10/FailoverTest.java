package dev.braidmq.compat.amqp10;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

/** RabbitMQ's client recovers by itself when the leader of three nodes is killed under its load. */
class FailoverTest {
    private static final int MESSAGES_ON_EACH_SIDE = 1000;
    private static final int BURST = 50;

    private record Node(String name, int port, long pid) {
        static Node parse(String text) {
            var parts = text.split(":", -1);
            return new Node("braid@" + parts[0], Integer.parseInt(parts[1]), Long.parseLong(parts[2]));
        }
    }

    private final List<Node> nodes =
            Stream.of(System.getenv("NODES").split(",", -1)).map(Node::parse).toList();
    private final Set<Long> accepted = ConcurrentHashMap.newKeySet();
    private final Set<Long> received = ConcurrentHashMap.newKeySet();
    private long nextId;

    @Test
    void nothingThatWasAcceptedIsLost() {
        var login = System.getenv("NODES_LOGIN").split(":", -1);
        try (Environment environment = new AmqpEnvironmentBuilder().build()) {
            var builder = environment
                    .connectionBuilder()
                    .uris(nodes.stream()
                            .map(node -> "amqp://127.0.0.1:" + node.port())
                            .toArray(String[]::new))
                    .username(login[0])
                    .password(login[1]);
            Connection connection = patiently().ignoreExceptions().until(builder::build, Objects::nonNull);
            connection
                    .management()
                    .queue("orders")
                    .type(Management.QueueType.QUORUM)
                    .declare();
            var publisher = connection.publisherBuilder().queue("orders").build();
            // There is a backlog at the kill, and the consumer is part of the way through it.
            publishUntil(publisher, MESSAGES_ON_EACH_SIDE);
            connection
                    .consumerBuilder()
                    .queue("orders")
                    .messageHandler((context, message) -> {
                        received.add(message.messageIdAsLong());
                        context.accept();
                    })
                    .build();
            publishUntil(publisher, accepted.size() + BURST);

            var leader = connection.connectionInfo().brokerNode();
            var pid = nodes.stream()
                    .filter(node -> node.name().equals(leader))
                    .findAny()
                    .orElseThrow()
                    .pid();
            assertThat(ProcessHandle.of(pid).orElseThrow().destroyForcibly()).isTrue();
            publishUntil(publisher, accepted.size() + MESSAGES_ON_EACH_SIDE);

            assertThat(connection.connectionInfo().brokerNode()).isNotEqualTo(leader);
            patiently()
                    .untilAsserted(() -> assertThat(accepted.stream().filter(id -> !received.contains(id)))
                            .as("accepted and never received")
                            .isEmpty());
        }
    }

    private void publishUntil(Publisher publisher, int count) {
        patiently().ignoreExceptionsInstanceOf(AmqpException.class).until(() -> {
            for (int sent = 0; sent < BURST; sent++) {
                long id = nextId++;
                publisher.publish(publisher.message(new byte[1000]).messageId(id), context -> {
                    if (context.status() == Publisher.Status.ACCEPTED) {
                        accepted.add(id);
                    }
                });
            }
            return accepted.size() >= count;
        });
    }

    private static ConditionFactory patiently() {
        return await().atMost(120, SECONDS).pollInterval(20, MILLISECONDS).pollInSameThread();
    }
}
