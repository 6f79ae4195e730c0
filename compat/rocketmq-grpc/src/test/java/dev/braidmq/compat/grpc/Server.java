package dev.braidmq.compat.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.rocketmq.client.apis.ClientConfiguration;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.ClientServiceProvider;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.MessageListener;
import org.apache.rocketmq.client.apis.message.MessageBuilder;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.apis.producer.ProducerBuilder;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.remoting.protocol.subscription.CustomizedRetryPolicy;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import org.apache.rocketmq.tools.admin.DefaultMQAdminExt;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The server that is probed, and clients for it. They end with the process, since closing one can take 20 s. */
final class Server {
    static final Duration PATIENCE = Duration.ofMinutes(2);
    static final String NAME_SERVER = Objects.requireNonNull(System.getProperty("rocketmq.namesrv.addr"));
    static final DefaultMQAdminExt ADMIN = new DefaultMQAdminExt(PATIENCE.toMillis());

    private static final ClientServiceProvider CLIENTS = ClientServiceProvider.loadService();

    /** All settings are the defaults, TLS among them, but for a timeout that a busy machine could exceed. */
    private static final ClientConfiguration SETTINGS = ClientConfiguration.newBuilder()
            .setEndpoints(Objects.requireNonNull(System.getProperty("rocketmq.endpoints")))
            .setRequestTimeout(Duration.ofMinutes(1))
            .build();

    private static final String RUN = "probe-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX) + "-";
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final String BROKER = findBroker();

    static final Producer PRODUCER = startProducer();

    private Server() {}

    static ConditionFactory await() {
        return Awaitility.await().atMost(PATIENCE).pollInSameThread();
    }

    static String newName() {
        return RUN + NAMES.incrementAndGet();
    }

    /** Makes a topic for one type of message: NORMAL, FIFO, DELAY or TRANSACTION. */
    static String topic(String type, int queues) throws Exception {
        return topic(newName(), type, queues);
    }

    static String topic(String name, String type, int queues) throws Exception {
        TopicConfig topic = new TopicConfig(name, queues, queues, 6);
        topic.setAttributes(Map.of("+message.type", type));
        ADMIN.createAndUpdateTopicConfig(BROKER, topic);
        await().ignoreExceptions().until(() -> ADMIN.examineTopicRouteInfo(name) != null);
        return name;
    }

    static String group() throws Exception {
        return group(group -> {});
    }

    static String group(Consumer<SubscriptionGroupConfig> settings) throws Exception {
        SubscriptionGroupConfig group = new SubscriptionGroupConfig();
        group.setGroupName(newName());
        settings.accept(group);
        ADMIN.createAndUpdateSubscriptionGroupConfig(BROKER, group);
        return group.getGroupName();
    }

    /** Makes a group that retries so many times, each after a second. */
    static String groupThatRetries(int times, boolean inOrder) throws Exception {
        return group(group -> {
            CustomizedRetryPolicy waits = new CustomizedRetryPolicy();
            waits.setNext(new long[] {1000, 1000, 1000, 1000});
            group.getGroupRetryPolicy().setCustomizedRetryPolicy(waits);
            group.setRetryMaxTimes(times);
            group.setConsumeMessageOrderly(inOrder);
        });
    }

    static ProducerBuilder producer() {
        return CLIENTS.newProducerBuilder().setClientConfiguration(SETTINGS);
    }

    static MessageBuilder message(String topic, String body) {
        return CLIENTS.newMessageBuilder().setTopic(topic).setBody(body.getBytes(UTF_8));
    }

    static void send(String topic, String... bodies) throws ClientException {
        for (String body : bodies) {
            PRODUCER.send(message(topic, body).build());
        }
    }

    static Receiver receiver(String topic) throws Exception {
        return receiver(topic, group(), FilterExpression.SUB_ALL);
    }

    static Receiver receiver(String topic, String group, FilterExpression filter) throws Exception {
        return new Receiver(start(CLIENTS.newSimpleConsumerBuilder()
                .setClientConfiguration(SETTINGS)
                .setConsumerGroup(group)
                .setSubscriptionExpressions(Map.of(topic, filter))
                .setAwaitDuration(Receiver.POLL)::build));
    }

    static void push(String topic, String group, FilterExpression filter, MessageListener listener) throws Exception {
        start(CLIENTS.newPushConsumerBuilder()
                .setClientConfiguration(SETTINGS)
                .setConsumerGroup(group)
                .setSubscriptionExpressions(Map.of(topic, filter))
                .setMessageListener(listener)::build);
    }

    /** Starts clients one at a time, since each gives its TLS handshake only 10 s. One that runs out is made again. */
    static synchronized <T> T start(Callable<T> builder) throws Exception {
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                return builder.call();
            } catch (IllegalStateException e) {
                boolean wasSlow = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                        .anyMatch(cause -> String.valueOf(cause.getMessage()).contains("handshake timed out"));
                if (!wasSlow || System.nanoTime() - deadlineNanos > 0) {
                    throw e;
                }
            }
        }
    }

    static String body(MessageView message) {
        return UTF_8.decode(message.getBody()).toString();
    }

    private static String findBroker() {
        try {
            ADMIN.setNamesrvAddr(NAME_SERVER);
            ADMIN.start();
            return ADMIN.examineTopicRouteInfo("TBW102").getBrokerDatas().get(0).selectBrokerAddr();
        } catch (Exception e) {
            throw new IllegalStateException("no name server answers at " + NAME_SERVER, e);
        }
    }

    private static Producer startProducer() {
        try {
            return start(producer().setTopics(topic("NORMAL", 1))::build);
        } catch (Exception e) {
            throw new IllegalStateException("the producer did not start", e);
        }
    }
}
