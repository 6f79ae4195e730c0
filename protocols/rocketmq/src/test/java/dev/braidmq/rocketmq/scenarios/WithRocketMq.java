package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.rocketmq.RocketMqDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import javax.net.SocketFactory;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A base for tests that reach a new broker with RocketMQ's client. The usual topic is "t", and the usual group "g". */
public abstract class WithRocketMq {
    // The client reads these once, as its classes load. Left alone, it writes to the home folder and waits for seconds.
    static {
        var folder = Path.of("target", "rocketmq-client").toAbsolutePath();
        System.setProperty("rmq.logback.configurationFile", "rmq.client.logback.xml");
        System.setProperty("rocketmq.log.root", folder.resolve("logs").toString());
        System.setProperty("rocketmq.log.level", "warn");
        System.setProperty(
                "rocketmq.client.localOffsetStoreDir", folder.resolve("offsets").toString());
        System.setProperty("rocketmq.client.rebalance.minInterval", "20");
        System.setProperty("rocketmq.client.rebalance.waitInterval", "500");
    }

    @RegisterExtension
    public final TestBroker broker;

    private final List<RemotingSocket> sockets = new ArrayList<>();
    private final List<Runnable> shutdowns = new ArrayList<>();
    private DefaultMQProducer producer;

    protected WithRocketMq() {
        this(Protocols.of(new RocketMqDescriptor(), new AmqpDescriptor(), new AdminDescriptor()));
    }

    protected WithRocketMq(Protocols protocols) {
        broker = new TestBroker(protocols);
    }

    @AfterEach
    final void hangUp() throws IOException {
        for (var socket : sockets) {
            socket.close();
        }
        shutdowns.forEach(WithRocketMq::inBackground);
        shutdowns.clear();
        producer = null;
    }

    /** A client hangs up at once when it is shut down, but may then wait three seconds for a thread of its own. */
    static void inBackground(Runnable shutdown) {
        new Thread(shutdown, "client-shutdown").start();
    }

    public final void restart() throws IOException {
        hangUp();
        broker.restart();
    }

    public final String address() {
        var address = broker.address("rocketmq");
        return address.getAddress().getHostAddress() + ":" + address.getPort();
    }

    public final RemotingSocket connect() throws IOException {
        return connect(SocketFactory.getDefault());
    }

    final RemotingSocket connect(SocketFactory factory) throws IOException {
        var socket = new RemotingSocket(factory, broker.address("rocketmq"));
        sockets.add(socket);
        return socket;
    }

    /** Every client passes through here, since one without an address would look for a name server on the network. */
    final <T extends ClientConfig> T configure(T client, Runnable shutdown) {
        client.setNamesrvAddr(address());
        client.setClientIP("127.0.0.1");
        client.setInstanceName(UUID.randomUUID().toString());
        client.setMqClientApiTimeout(PATIENCE_MILLIS);
        shutdowns.add(shutdown);
        return client;
    }

    final <T extends DefaultMQProducer> T start(T producer) throws Exception {
        configure(producer, producer::shutdown).setSendMsgTimeout(PATIENCE_MILLIS);
        producer.setRetryTimesWhenSendFailed(0);
        producer.start();
        return producer;
    }

    public final DefaultMQProducer producer() throws Exception {
        if (producer == null) {
            producer = start(new DefaultMQProducer("p"));
        }
        return producer;
    }

    /** The calls that mqadmin is built on. */
    @SuppressWarnings("deprecation")
    public final MQClientAPIImpl admin() throws Exception {
        return producer().getDefaultMQProducerImpl().getMqClientFactory().getMQClientAPIImpl();
    }

    public final List<MessageQueue> createTopic(int queues) throws Exception {
        admin().createTopic(address(), "TBW102", new TopicConfig("t", queues, queues, 6), PATIENCE_MILLIS);
        return queues("t");
    }

    public final List<MessageQueue> queues(String topic) throws Exception {
        return producer().fetchPublishMessageQueues(topic);
    }

    public final void send(List<String> bodies) throws Exception {
        for (var body : bodies) {
            assertThat(producer().send(message(body)).getSendStatus()).isEqualTo(SendStatus.SEND_OK);
        }
    }

    /** A consumer of all of "t" from its start, in one thread. It has not been started. */
    public final DefaultMQPushConsumer push(Arrivals arrivals) throws Exception {
        return push(new DefaultMQPushConsumer("g"), arrivals);
    }

    final DefaultMQPushConsumer push(DefaultMQPushConsumer consumer, Arrivals arrivals) throws Exception {
        configure(consumer, consumer::shutdown).setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setConsumeThreadMin(1);
        consumer.setConsumeThreadMax(1);
        consumer.subscribe("t", "*");
        consumer.registerMessageListener(arrivals);
        return consumer;
    }

    /** Starts a consumer of the group "g". */
    final Arrivals listen() throws Exception {
        var arrivals = new Arrivals();
        push(arrivals).start();
        return arrivals;
    }

    public final DefaultLitePullConsumer pull(String group, List<MessageQueue> queues) throws Exception {
        var consumer = new DefaultLitePullConsumer(group);
        configure(consumer, consumer::shutdown).setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setAutoCommit(false);
        consumer.setPullThreadNums(queues.size());
        consumer.start();
        consumer.assign(queues);
        return consumer;
    }

    /** Reads at least that many messages from the start of "t". */
    public final List<MessageExt> read(int count) throws Exception {
        return poll(pull("reader", queues("t")), count);
    }

    public static List<MessageExt> poll(DefaultLitePullConsumer consumer, int count) {
        var messages = new ArrayList<MessageExt>();
        eventually(() -> {
            messages.addAll(consumer.poll(20));
            assertThat(texts(messages)).hasSizeGreaterThanOrEqualTo(count);
        });
        return messages;
    }

    /** The queues of a topic that a consumer has taken on. */
    @SuppressWarnings("deprecation")
    static List<MessageQueue> owned(DefaultMQPushConsumer consumer, String topic) {
        return consumer.getDefaultMQPushConsumerImpl().getRebalanceImpl().getProcessQueueTable().keySet().stream()
                .filter(queue -> queue.getTopic().equals(topic))
                .toList();
    }

    /** Sends the consumer's offsets, which its own timer would first do after ten seconds, until it is done. */
    @SuppressWarnings("deprecation")
    public final void awaitNoLag(DefaultMQPushConsumer consumer) {
        eventually(() -> {
            consumer.getDefaultMQPushConsumerImpl().persistConsumerOffset();
            assertThat(lags()).isNotEmpty().containsOnly(0L);
        });
    }

    /** The lag of "g" on each queue of "t". */
    public final List<Long> lags() throws Exception {
        return admin().getConsumeStats(address(), "g", "t", PATIENCE_MILLIS).getOffsetTable().values().stream()
                .map(queue -> queue.getBrokerOffset() - queue.getConsumerOffset())
                .toList();
    }

    public static Message message(String body) {
        return new Message("t", bytes(body));
    }

    public static String text(Message message) {
        return new String(message.getBody(), UTF_8);
    }

    public static List<String> texts(Collection<MessageExt> messages) {
        return messages.stream().map(WithRocketMq::text).toList();
    }
}
