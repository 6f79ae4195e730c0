package dev.braidmq.compat.cluster;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;

/** RocketMQ's Java client with its default settings, on a topic of two queues, which keeps what has been consumed. */
final class RocketMqClients implements Clients {
    private static final String TOPIC = "rocketmq";

    /** They reconnect by themselves, and last as long as the process. */
    private final Map<Node, DefaultMQProducer> producers = new ConcurrentHashMap<>();

    @Override
    public Protocol protocol() {
        return Protocol.ROCKETMQ;
    }

    @Override
    @SuppressWarnings("deprecation") // The other way needs the administration tools.
    public void prepare(Node node) throws MQClientException {
        producer(node).createTopic("TBW102", TOPIC, 2, Map.of());
    }

    @Override
    public Sender sender(Node node) throws MQClientException {
        DefaultMQProducer producer = producer(node);
        Send send = body -> {
            SendStatus status = producer.send(new Message(TOPIC, body)).getSendStatus();
            if (status != SendStatus.SEND_OK) {
                throw new IOException(status.name());
            }
        };
        return new Sender(send, () -> {});
    }

    @Override
    public Resource consume(List<Node> nodes, Consumer<String> names) throws MQClientException {
        DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("live");
        direct(consumer, nodes);
        consumer.subscribe(TOPIC, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(message -> names.accept(Bodies.nameOf(message.getBody())));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        return consumer::shutdown;
    }

    @Override
    @SuppressWarnings("deprecation") // No other consumer says where a queue ends.
    public List<String> kept(Node node) throws Exception {
        var consumer = new org.apache.rocketmq.client.consumer.DefaultMQPullConsumer("kept");
        direct(consumer, List.of(node));
        consumer.start();
        try {
            List<String> names = new ArrayList<>();
            for (MessageQueue queue : new TreeSet<>(consumer.fetchSubscribeMessageQueues(TOPIC))) {
                PullResult pulled = consumer.pull(queue, "*", 0, 1000);
                while (pulled.getPullStatus() == PullStatus.FOUND) {
                    pulled.getMsgFoundList().forEach(message -> names.add(Bodies.nameOf(message.getBody())));
                    pulled = consumer.pull(queue, "*", pulled.getNextBeginOffset(), 1000);
                }
            }
            return names;
        } finally {
            consumer.shutdown();
        }
    }

    private DefaultMQProducer producer(Node node) throws MQClientException {
        DefaultMQProducer producer = producers.get(node);
        if (producer == null) {
            producer = new DefaultMQProducer("senders");
            direct(producer, List.of(node));
            producer.start();
            producers.put(node, producer);
        }
        return producer;
    }

    static void direct(ClientConfig client, List<Node> nodes) {
        client.setNamesrvAddr(
                nodes.stream().map(node -> "127.0.0.1:" + node.rocketMqPort).collect(joining(";")));
    }
}
