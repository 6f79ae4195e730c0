package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.jspecify.annotations.Nullable;

/** RocketMQ's Java client, with asynchronous sends and one group of push consumers. */
final class RocketMq implements Protocol {
    private static final String TOPIC = "soak-rocketmq";
    private static final String GROUP = "workers";
    private static final int QUEUES = 4;
    private static final int WINDOW = 256;
    private static final int BATCH_MESSAGES = 256;
    private static final int SEND_TIMEOUT_MILLIS = 60_000;

    private final InetSocketAddress address;
    private final String nameServer;
    private int producers;

    @SuppressWarnings("deprecation")
    RocketMq(BrokerProcess broker) throws MQClientException {
        address = broker.address("rocketmq");
        nameServer = "127.0.0.1:" + address.getPort();
        System.setProperty("rocketmq.namesrv.addr", nameServer);
        DefaultMQProducer producer = startProducer();
        producer.createTopic("TBW102", TOPIC, QUEUES, Map.of());
        producer.shutdown();
    }

    /** Call it before any client starts, since RocketMQ's jars take over the logging of all. */
    static void logTo(Folder folder) {
        System.setProperty("user.home", folder.path().toString());
        System.setProperty("rmq.logback.configurationFile", "rmq.client.logback.xml");
    }

    @Override
    public String name() {
        return "RocketMQ";
    }

    @Override
    public Sender sender(LongConsumer acknowledged) throws MQClientException {
        DefaultMQProducer producer = startProducer();
        Semaphore window = new Semaphore(WINDOW);
        AtomicReference<@Nullable Throwable> refusal = new AtomicReference<>();
        return (bodies, dueNanos) -> {
            SendCallback callback = new SendCallback() {
                @Override
                public void onSuccess(SendResult result) {
                    if (result.getSendStatus() == SendStatus.SEND_OK) {
                        acknowledged.accept(System.nanoTime() - dueNanos);
                        window.release();
                    } else {
                        onException(new IOException(result.toString()));
                    }
                }

                @Override
                public void onException(Throwable cause) {
                    refusal.set(cause);
                    window.release();
                }
            };
            for (byte[] body : bodies) {
                window.acquire();
                producer.send(new Message(TOPIC, body), callback);
            }
            if (refusal.get() != null) {
                throw new IOException("a send failed", refusal.get());
            }
        };
    }

    @Override
    public void consume(String consumerName, Consumer<byte[]> handler) throws MQClientException {
        DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(GROUP);
        consumer.setNamesrvAddr(nameServer);
        consumer.setInstanceName(consumerName);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.setConsumeThreadMin(1);
        consumer.setConsumeThreadMax(1);
        consumer.setPullBatchSize(BATCH_MESSAGES);
        consumer.setConsumeMessageBatchMaxSize(BATCH_MESSAGES);
        consumer.subscribe(TOPIC, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            batch.forEach(message -> handler.accept(message.getBody()));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
    }

    /** Members share out the queues in the order of their ids, so this one is given the last, by the slow consumer. */
    @Override
    public void takeAndDie(Consumer<byte[]> handler) throws Exception {
        try (RocketMqSocket socket = new RocketMqSocket(address, TOPIC, GROUP)) {
            socket.join("~dying");
            socket.pullUnfinished(QUEUES - 1, DYING_MESSAGES).forEach(handler);
            Thread.sleep(DYING_MILLIS);
        }
    }

    @Override
    public void visit(long number) throws Exception {
        try (RocketMqSocket socket = new RocketMqSocket(address, TOPIC, "visitors")) {
            socket.join("visit-" + number);
        }
    }

    private DefaultMQProducer startProducer() throws MQClientException {
        DefaultMQProducer producer = new DefaultMQProducer("senders");
        producer.setNamesrvAddr(nameServer);
        producer.setInstanceName("producer-" + producers++);
        producer.setRetryTimesWhenSendAsyncFailed(0);
        producer.setSendMsgTimeout(SEND_TIMEOUT_MILLIS);
        producer.start();
        return producer;
    }
}
