package dev.braidmq.compat.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.apis.ClientConfiguration;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.ClientServiceProvider;
import org.apache.rocketmq.client.apis.consumer.ConsumeResult;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.SimpleConsumer;
import org.apache.rocketmq.client.apis.message.MessageId;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;

/**
 * Kills the leader under RocketMQ's gRPC clients, which know only a follower. They must all carry on, what they had
 * received must stay invisible, and its receipts must still work.
 */
final class LeaseFailover {
    private static final String TOPIC = "leases";
    private static final Duration LONG = Duration.ofHours(1);
    private static final Duration SHORT = Duration.ofSeconds(10);

    private final ClientServiceProvider clients = ClientServiceProvider.loadService();
    private final Set<MessageId> pushed = ConcurrentHashMap.newKeySet();
    private final Cluster cluster;

    LeaseFailover(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The clients end with the process. */
    void run() throws Exception {
        try {
            cluster.nodes.forEach(Node::serveGrpc);
            cluster.start();
            createTopic();
            Node follower = cluster.others(cluster.awaitLeader()).get(0);
            ClientConfiguration settings = ClientConfiguration.newBuilder()
                    .setEndpoints("127.0.0.1:" + follower.grpcPort)
                    .setRequestTimeout(Duration.ofSeconds(30))
                    .build();
            startPushConsumer(settings);
            check(
                    clients.newProducerBuilder()
                            .setClientConfiguration(settings)
                            .build(),
                    clients.newSimpleConsumerBuilder()
                            .setClientConfiguration(settings)
                            .setConsumerGroup("simple")
                            .setSubscriptionExpressions(Map.of(TOPIC, FilterExpression.SUB_ALL))
                            .setAwaitDuration(Duration.ofSeconds(5))
                            .build(),
                    follower);
        } finally {
            cluster.close();
        }
    }

    private void check(Producer producer, SimpleConsumer consumer, Node follower) throws Exception {
        List<MessageView> held = new ArrayList<>();
        retry("two leases", () -> {
            send(producer);
            held.addAll(consumer.receive(1, LONG));
            return held.size() == 2;
        });
        cluster.await("the push consumer", () -> !pushed.isEmpty());

        Node leader = cluster.leaderAmong(cluster.others(follower));
        leader.kill();
        long killedNanos = System.nanoTime();
        List<MessageId> later = new ArrayList<>();
        retry("a send", () -> later.add(send(producer)));
        long sendMillis = (System.nanoTime() - killedNanos) / 1_000_000;
        receive(consumer, later.get(0), held);
        cluster.await("the push consumer to go on", () -> pushed.contains(later.get(0)));

        consumer.ack(held.get(0));
        consumer.changeInvisibleDuration(held.get(1), Duration.ofSeconds(1));
        int attempt = receive(consumer, held.get(1).getMessageId(), List.of(held.get(0)));
        if (attempt != 2) {
            throw new IllegalStateException("a message's second delivery is numbered " + attempt);
        }
        System.out.printf(
                "leases outlived the leader %s; a send through %s succeeded %d ms after the kill%n",
                leader, follower, sendMillis);
    }

    /** Receives until a message comes, and returns its attempt. None of the invisible ones may come meanwhile. */
    private int receive(SimpleConsumer consumer, MessageId wanted, List<MessageView> invisible) throws Exception {
        List<MessageView> seen = new ArrayList<>();
        retry("a message", () -> {
            seen.addAll(consumer.receive(32, SHORT));
            return seen.stream().anyMatch(message -> message.getMessageId().equals(wanted));
        });
        int attempt = 0;
        for (MessageView message : seen) {
            if (invisible.stream().anyMatch(held -> held.getMessageId().equals(message.getMessageId()))) {
                throw new IllegalStateException(message.getMessageId() + " came again, though it was invisible");
            }
            attempt = message.getMessageId().equals(wanted) ? message.getDeliveryAttempt() : attempt;
        }
        return attempt;
    }

    private MessageId send(Producer producer) throws ClientException {
        return producer.send(clients.newMessageBuilder()
                        .setTopic(TOPIC)
                        .setBody("x".getBytes(UTF_8))
                        .build())
                .getMessageId();
    }

    private void startPushConsumer(ClientConfiguration settings) throws ClientException {
        clients.newPushConsumerBuilder()
                .setClientConfiguration(settings)
                .setConsumerGroup("push")
                .setSubscriptionExpressions(Map.of(TOPIC, FilterExpression.SUB_ALL))
                .setMessageListener(message -> {
                    pushed.add(message.getMessageId());
                    return ConsumeResult.SUCCESS;
                })
                .build();
    }

    @SuppressWarnings("deprecation") // The other way to make a topic needs the administration tools.
    private void createTopic() throws Exception {
        DefaultMQProducer admin = new DefaultMQProducer("leases");
        RocketMqClients.direct(admin, cluster.nodes);
        cluster.awaitLeader();
        admin.start();
        retry("the topic", () -> {
            admin.createTopic("TBW102", TOPIC, 1, Map.of());
            return true;
        });
        admin.shutdown();
    }

    /** The client also throws gRPC's own unchecked exceptions while no node leads. */
    private void retry(String what, Callable<Boolean> step) throws Exception {
        cluster.await(what, () -> {
            try {
                return step.call();
            } catch (Exception e) {
                System.out.println("waiting for " + what + " after " + e);
                return false;
            }
        });
    }
}
