package dev.braidmq.compat.cluster;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;

/**
 * Stops and starts nodes one after another, with the default settings of both Braid and RocketMQ's client. No send may
 * fail, a key must keep its queue, and a group of two must get every message.
 */
final class RollingRestart {
    private static final String TOPIC = "restart";
    private static final int QUEUES = 4;
    private static final int KEY = 6;
    private static final int MAX_ATTEMPTS = 3;

    /** A send that fails after this long has met a machine that stalled, and not an address at which nobody listens. */
    private static final Duration STALL = Duration.ofSeconds(2);

    private record Failure(String sender, Duration after, Exception cause) {}

    private interface Send {
        SendResult send(Message message) throws Exception;
    }

    private final Cluster cluster;
    private final List<Clients.Resource> senders = new ArrayList<>();
    private final List<Runnable> shutdowns = new ArrayList<>();
    private final Set<Node> restarted = new HashSet<>();
    private final Queue<Failure> failures = new ConcurrentLinkedQueue<>();
    private final Map<String, Long> lastSuccesses = new ConcurrentHashMap<>();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final Set<String> received = ConcurrentHashMap.newKeySet();
    private final Set<MessageQueue> queuesOfKey = ConcurrentHashMap.newKeySet();
    private final AtomicLong serial = new AtomicLong();
    private final AtomicLong longestNanos = new AtomicLong();

    RollingRestart(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Restarts so many nodes: a follower, then the leader, then one that has yet to be. */
    void run(int count) throws Exception {
        try {
            cluster.start();
            startClients();
            List<Callable<Node>> order = List.of(
                    () -> cluster.others(cluster.awaitLeader()).get(0),
                    cluster::awaitLeader,
                    () -> Collections.min(cluster.nodes, Comparator.comparing(restarted::contains)));
            for (Callable<Node> choice : order.subList(0, count)) {
                restartUndisturbed(choice);
            }
            for (Clients.Resource sender : senders) {
                sender.close();
            }
            cluster.await("the consumers", () -> received.containsAll(acknowledged));
            if (!queuesOfKey.equals(Set.of(new MessageQueue(TOPIC, "broker-a", KEY % QUEUES)))) {
                throw new IllegalStateException("one key went to " + queuesOfKey);
            }
            System.out.println("all " + acknowledged.size() + " messages were delivered");
        } finally {
            shutdowns.parallelStream().forEach(Runnable::run);
            cluster.close();
        }
    }

    /** A busy machine can stall or hold an election at any time, so a restart that met either is done again. */
    private void restartUndisturbed(Callable<Node> choice) throws Exception {
        for (int attempt = 1; ; attempt++) {
            awaitSends();
            Node node = choice.call();
            restarted.add(node);
            boolean leads = cluster.awaitLeader().equals(node);
            long plannedTerm = term() + (leads ? 1 : 0);
            long firstSend = serial.get();
            failures.clear();
            longestNanos.set(0);
            node.stop();
            awaitSendsOrFailure();
            cluster.start();
            long term = term();
            awaitSends();
            List<Failure> failed = List.copyOf(failures);
            System.out.printf(
                    "restarted the %s %s: %d of %d sends failed, and the longest took %d ms%n",
                    leads ? "leader" : "follower",
                    node,
                    failed.size(),
                    serial.get() - firstSend,
                    longestNanos.get() / 1_000_000);
            if (failed.isEmpty()) {
                return;
            }
            failed.stream().limit(10).forEach(System.out::println);
            boolean wasDisturbed = term > plannedTerm
                    || failed.stream().anyMatch(one -> one.after().compareTo(STALL) >= 0);
            if (!wasDisturbed || attempt == MAX_ATTEMPTS) {
                throw new IllegalStateException("sends failed while " + node + " was restarted");
            }
        }
    }

    private long term() throws Exception {
        return cluster.awaitLeader().status().orElseThrow().term();
    }

    private void awaitSends() throws Exception {
        long before = serial.get();
        cluster.await("a new send by every sender", () -> allHaveSentSince(before));
    }

    /** If a stall has cut the drain short, a producer that knows only the stopped node cannot send until that is back. */
    private void awaitSendsOrFailure() throws Exception {
        long before = serial.get();
        cluster.await(
                "a new send by every sender, or a failure", () -> allHaveSentSince(before) || !failures.isEmpty());
    }

    private boolean allHaveSentSince(long before) {
        return lastSuccesses.values().stream().allMatch(number -> number > before);
    }

    /** Each node is the only name server of one producer, so that each is in some route. Another has them all. */
    @SuppressWarnings("deprecation") // The other way to make a topic needs the administration tools.
    private void startClients() throws Exception {
        DefaultMQProducer ofAll = producer(cluster.nodes);
        cluster.await("the topic", () -> {
            cluster.awaitLeader();
            try {
                ofAll.createTopic("TBW102", TOPIC, QUEUES, Map.of());
                return true;
            } catch (Exception e) {
                System.out.println("declaring again after " + e);
                return false;
            }
        });
        cluster.await("a consumer", this::tryToStartConsumer);
        cluster.await("another consumer", this::tryToStartConsumer);
        startSenders("all", ofAll);
        for (Node node : cluster.nodes) {
            startSenders(node.name, producer(List.of(node)));
        }
    }

    private DefaultMQProducer producer(List<Node> nameServers) throws Exception {
        DefaultMQProducer producer = new DefaultMQProducer("restart");
        RocketMqClients.direct(producer, nameServers);
        producer.start();
        shutdowns.add(producer::shutdown);
        return producer;
    }

    private void startSenders(String name, DefaultMQProducer producer) {
        startSender("plain at " + name, producer::send);
        startSender("asynchronous at " + name, message -> sendAsynchronously(producer, message));
        startSender("ordered at " + name, message -> {
            SendResult result = producer.send(message, (queues, same, key) -> queues.get(KEY % queues.size()), KEY);
            queuesOfKey.add(result.getMessageQueue());
            return result;
        });
    }

    private void startSender(String name, Send send) {
        lastSuccesses.put(name, 0L);
        Worker<Send> worker = new Worker<>(name, () -> send, same -> sendOne(name, same), same -> {});
        senders.add(worker);
    }

    private void sendOne(String sender, Send send) {
        long number = serial.incrementAndGet();
        String body = Long.toString(number);
        long startNanos = System.nanoTime();
        try {
            SendStatus status = send.send(new Message(TOPIC, body.getBytes(StandardCharsets.UTF_8)))
                    .getSendStatus();
            if (status != SendStatus.SEND_OK) {
                throw new IllegalStateException(status.name());
            }
            acknowledged.add(body);
            lastSuccesses.put(sender, number);
        } catch (Exception e) {
            failures.add(new Failure(sender, Duration.ofNanos(System.nanoTime() - startNanos), e));
        }
        longestNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
    }

    private static SendResult sendAsynchronously(DefaultMQProducer producer, Message message) throws Exception {
        CompletableFuture<SendResult> outcome = new CompletableFuture<>();
        producer.send(message, new SendCallback() {
            @Override
            public void onSuccess(SendResult result) {
                outcome.complete(result);
            }

            @Override
            public void onException(Throwable cause) {
                outcome.completeExceptionally(cause);
            }
        });
        return outcome.get();
    }

    private boolean tryToStartConsumer() throws Exception {
        DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("restart");
        RocketMqClients.direct(consumer, cluster.nodes);
        consumer.subscribe(TOPIC, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(message -> received.add(new String(message.getBody(), StandardCharsets.UTF_8)));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        try {
            consumer.start();
        } catch (IllegalStateException | MQClientException e) {
            // The start asks for routes, which on a busy machine can take longer than the client waits.
            System.out.println("starting a consumer again after " + e);
            consumer.shutdown();
            return false;
        }
        shutdowns.add(consumer::shutdown);
        return true;
    }
}
