package dev.braidmq.compat.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.protocol.heartbeat.MessageModel;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test has a topic of one queue and a group of its own, and runs on the real clock. */
@SuppressWarnings("deprecation")
class OldClientTest {
    private static final int PATIENCE_MILLIS = 60_000;
    private static final List<String> BODIES =
            IntStream.range(0, 20).mapToObj(Integer::toString).toList();

    private final String topic = "t-" + UUID.randomUUID();
    private final String group = "g-" + UUID.randomUUID();
    private final List<MessageExt> got = new CopyOnWriteArrayList<>();
    private final List<Runnable> shutdowns = new ArrayList<>();
    private DefaultMQProducer producer;

    @BeforeEach
    void makeTopic() throws Exception {
        producer = start(new DefaultMQProducer("p-" + group));
        producer.createTopic("TBW102", topic, 1);
        eventually(() -> assertThat(producer.fetchPublishMessageQueues(topic)).hasSize(1));
    }

    @AfterEach
    void shutDown() {
        shutdowns.parallelStream().forEach(Runnable::run);
    }

    @Test
    void singleBatchOneWayAndCompressedSendsArriveInOrder() throws Exception {
        var large = "compress me ".repeat(20_000);
        producer.send(message(large));
        producer.send(BODIES.stream().map(this::message).toList());
        producer.sendOneway(message("one way"));
        var consumer = push();
        consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
            got.addAll(batch);
            return ConsumeOrderlyStatus.SUCCESS;
        });

        consumer.start();

        assertThat(await(22)).startsWith(large).containsSequence(BODIES).endsWith("one way");
    }

    @Test
    void firstSendMakesATopic() throws Exception {
        producer.send(new Message(topic + "-new", new byte[1]));

        eventually(() ->
                assertThat(producer.fetchPublishMessageQueues(topic + "-new")).hasSize(4));
    }

    @Test
    void broadcastMembersFilterByTagAndBySql() throws Exception {
        producer.send(new Message(topic, "green", "other".getBytes(UTF_8)));
        producer.send(new Message(topic, "red", "wanted".getBytes(UTF_8)));

        for (var selector : List.of(MessageSelector.byTag("red"), MessageSelector.bySql("TAGS = 'red'"))) {
            var consumer = push();
            consumer.setConsumerGroup(group + selector.getExpressionType());
            consumer.setMessageModel(MessageModel.BROADCASTING);
            consumer.subscribe(topic, selector);
            consumer.start();
        }

        assertThat(await(2)).containsExactly("wanted", "wanted");
    }

    @Test
    void pullConsumerSeeks() throws Exception {
        producer.send(BODIES.stream().map(this::message).toList());
        var consumer = new DefaultLitePullConsumer(group);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        configure(consumer, consumer::shutdown).start();
        var queues = consumer.fetchMessageQueues(topic);
        consumer.assign(queues);
        // The client hands over what a pull from before the seek brings after it, so that pull must have nothing left.
        var before = new ArrayList<String>();
        eventually(() -> {
            consumer.poll(100).forEach(message -> before.add(text(message)));
            assertThat(before).isEqualTo(BODIES);
        });

        consumer.seek(queues.iterator().next(), 17);

        assertThat(consumer.poll(PATIENCE_MILLIS)).map(OldClientTest::text).containsExactly("17", "18", "19");
    }

    @Test
    void delayLevelHoldsAMessageBack() throws Exception {
        push().start();
        var later = message("later");
        later.setDelayTimeLevel(2);

        producer.send(later);

        assertThat(await(1)).containsExactly("later");
        assertThat(System.currentTimeMillis() - got.get(0).getBornTimestamp()).isGreaterThanOrEqualTo(5000);
    }

    @Test
    void failingMessageIsRetriedAndThenDeadLettered() throws Exception {
        producer.send(message("poison"));
        var consumer = push();
        consumer.setMaxReconsumeTimes(1);
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            got.addAll(batch);
            context.setDelayLevelWhenNextConsume(1);
            return ConsumeConcurrentlyStatus.RECONSUME_LATER;
        });

        consumer.start();

        eventually(() -> assertThat(producer.maxOffset(
                        producer.fetchPublishMessageQueues("%DLQ%" + group).get(0)))
                .isOne());
        assertThat(got).map(MessageExt::getReconsumeTimes).containsExactly(0, 1);
    }

    @Test
    void openTransactionIsCheckedAndCommitted() throws Exception {
        var transactional = new TransactionMQProducer("x-" + group);
        transactional.setTransactionListener(new TransactionListener() {
            @Override
            public LocalTransactionState executeLocalTransaction(Message message, Object outcome) {
                return (LocalTransactionState) outcome;
            }

            @Override
            public LocalTransactionState checkLocalTransaction(MessageExt message) {
                return text(message).equals("kept")
                        ? LocalTransactionState.COMMIT_MESSAGE
                        : LocalTransactionState.UNKNOW;
            }
        });
        push().start();

        start(transactional).sendMessageInTransaction(message("dropped"), LocalTransactionState.ROLLBACK_MESSAGE);
        transactional.sendMessageInTransaction(message("kept"), LocalTransactionState.UNKNOW);

        assertThat(await(1)).containsExactly("kept");
    }

    @Test
    void requestIsAnswered() throws Exception {
        var responder = push();
        responder.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            try {
                producer.send(MessageUtil.createReplyMessage(batch.get(0), "pong".getBytes(UTF_8)));
                return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
            } catch (Exception e) {
                return ConsumeConcurrentlyStatus.RECONSUME_LATER;
            }
        });
        responder.start();

        var reply = start(new DefaultMQProducer("r-" + group)).request(message("ping"), PATIENCE_MILLIS);

        assertThat(text(reply)).isEqualTo("pong");
    }

    @Test
    void keyAndOffsetIdFindAMessage() throws Exception {
        var sent = producer.send(new Message(topic, "", "order1 alice", "found".getBytes(UTF_8)));

        eventually(() -> assertThat(producer.queryMessage(topic, "alice", 32, 0, Long.MAX_VALUE)
                        .getMessageList())
                .map(OldClientTest::text)
                .containsExactly("found"));
        assertThat(text(producer.viewMessage(sent.getOffsetMsgId()))).isEqualTo("found");
    }

    @Test
    void runningGroupIsResetAndReplays() throws Exception {
        producer.send(BODIES.stream().map(this::message).toList());
        push().start();
        var factory = producer.getDefaultMQProducerImpl().getmQClientFactory();
        MQClientAPIImpl admin = factory.getMQClientAPIImpl();
        var broker = factory.findBrokerAddrByTopic(topic);
        eventually(() -> assertThat(admin.getConsumeStats(broker, group, topic, PATIENCE_MILLIS)
                        .getOffsetTable()
                        .values())
                .singleElement()
                .matches(queue -> queue.getConsumerOffset() == BODIES.size()));

        var offsets = admin.invokeBrokerToResetOffset(broker, topic, group, 0, true, PATIENCE_MILLIS);

        assertThat(offsets.values()).containsExactly(0L);
        assertThat(await(40).subList(20, 40)).containsExactlyInAnyOrderElementsOf(BODIES);
    }

    private DefaultMQPushConsumer push() throws Exception {
        var consumer = new DefaultMQPushConsumer(group);
        configure(consumer, consumer::shutdown).setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(topic, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            got.addAll(batch);
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        return consumer;
    }

    private <T extends DefaultMQProducer> T start(T client) throws Exception {
        configure(client, client::shutdown).setSendMsgTimeout(PATIENCE_MILLIS);
        client.start();
        return client;
    }

    private <T extends ClientConfig> T configure(T client, Runnable shutdown) {
        client.setNamesrvAddr("127.0.0.1:" + System.getenv("ROCKETMQ_PORT"));
        client.setInstanceName(UUID.randomUUID().toString());
        client.setHeartbeatBrokerInterval(2000);
        client.setPollNameServerInterval(1000);
        shutdowns.add(shutdown);
        return client;
    }

    private List<String> await(int count) {
        eventually(() -> assertThat(got.size()).isGreaterThanOrEqualTo(count));
        return got.stream().map(OldClientTest::text).toList();
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .atMost(Duration.ofMillis(PATIENCE_MILLIS))
                .untilAsserted(assertion);
    }

    private Message message(String body) {
        return new Message(topic, body.getBytes(UTF_8));
    }

    private static String text(Message message) {
        return new String(message.getBody(), UTF_8);
    }
}
