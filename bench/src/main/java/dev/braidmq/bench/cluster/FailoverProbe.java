package dev.braidmq.bench.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Kills Braid's leader under a publisher, which then tries a follower until a new message is confirmed. */
final class FailoverProbe {
    static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

    private static final String QUEUE = "failover";
    private static final int MESSAGES_BEFORE = 200;
    private static final int RETRY_MILLIS = 50;
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private FailoverProbe() {}

    /** Returns the seconds from the kill to that confirm. */
    static double run(LocalCluster cluster) throws IOException, InterruptedException, TimeoutException {
        BrokerProcess leader = cluster.findBraidLeader();
        Connection connection = leader.connect();
        Channel channel = connection.createChannel();
        channel.queueDeclare(QUEUE, true, false, false, QUORUM);
        publish(channel, MESSAGES_BEFORE);
        long killedNanos = System.nanoTime();
        leader.kill();
        connection.abort();
        while (true) {
            try (Connection next = cluster.followers().get(0).connect()) {
                Channel resumed = next.createChannel();
                publish(resumed, 1);
                double seconds = (System.nanoTime() - killedNanos) / 1e9;
                if (resumed.messageCount(QUEUE) <= MESSAGES_BEFORE) {
                    throw new IllegalStateException("confirmed messages are missing after the failover");
                }
                return seconds;
            } catch (IOException | ShutdownSignalException noLeaderYet) {
                if (System.nanoTime() - killedNanos > LIMIT.toNanos()) {
                    throw new IOException("confirms did not resume", noLeaderYet);
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private static void publish(Channel channel, int count) throws IOException, InterruptedException, TimeoutException {
        channel.confirmSelect();
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", QUEUE, MessageProperties.MINIMAL_PERSISTENT_BASIC, new byte[1000]);
            channel.waitForConfirmsOrDie(LIMIT.toMillis());
        }
    }
}
