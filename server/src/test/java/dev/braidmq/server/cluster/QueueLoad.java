package dev.braidmq.server.cluster;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/**
 * A client that publishes to a queue and consumes from it, and moves to the next node whenever it loses one. It takes
 * fewer messages than it adds, so there is always a backlog to lose.
 */
final class QueueLoad implements AutoCloseable {
    private static final String QUEUE = "load";
    private static final int BATCH = 3;

    private final TestCluster cluster;
    private final Set<String> confirmed = ConcurrentHashMap.newKeySet();
    private final Set<String> received = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> running;
    private volatile boolean stopping;
    private int sent;

    QueueLoad(TestCluster cluster) throws Exception {
        this.cluster = cluster;
        cluster.leader().client().queue(QUEUE);
        this.running = CompletableFuture.runAsync(this::run, task -> new Thread(task, "load").start());
        awaitProgress();
    }

    /** Waits until more messages have been confirmed. */
    void awaitProgress() {
        int before = confirmed.size();
        eventually(() -> {
            running.getNow(null);
            assertThat(confirmed.size()).isGreaterThan(before + 10 * BATCH);
        });
    }

    /** Stops, and checks that every confirmed message was received or is still in the queue. */
    void assertNothingLost() throws Exception {
        close();
        Client client = cluster.leader().client();
        Set<String> lost = new HashSet<>(confirmed);
        lost.removeAll(received);
        assertThat(lost).as("the backlog").isNotEmpty();
        Channel channel = client.channel();
        for (var got = channel.basicGet(QUEUE, true); got != null; got = channel.basicGet(QUEUE, true)) {
            lost.remove(new String(got.getBody(), UTF_8));
        }
        assertThat(lost).isEmpty();
    }

    @Override
    public void close() {
        stopping = true;
        running.join();
    }

    private void run() {
        List<Node> nodes = cluster.all();
        for (int turn = 0; !stopping; turn++) {
            ConnectionFactory factory = nodes.get(turn % nodes.size()).factoryIfRunning();
            if (factory != null) {
                try {
                    use(factory.newConnection());
                } catch (IOException | TimeoutException | ShutdownSignalException gone) {
                    // Whatever was not confirmed may be lost.
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }

    private void use(Connection connection) throws Exception {
        try {
            Client client = new Client(connection.createChannel());
            while (!stopping) {
                List<String> bodies = IntStream.range(sent, sent + BATCH)
                        .mapToObj(Integer::toString)
                        .toList();
                sent += BATCH;
                client.fill(QUEUE, bodies);
                confirmed.addAll(bodies);
                var delivery = client.get(QUEUE);
                received.add(new String(delivery.getBody(), UTF_8));
                client.ack(delivery);
            }
        } finally {
            connection.abort(100);
        }
    }
}
