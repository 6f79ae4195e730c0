package dev.braidmq.bench.rocketmq;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.braidmq.bench.harness.Bodies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.rocketmq.client.apis.ClientConfiguration;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.ClientServiceProvider;
import org.apache.rocketmq.client.apis.consumer.ConsumeResult;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.MQClientManager;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;

/** What {@link RocketMqLoad} does with synchronous senders, but with RocketMQ's gRPC client, which uses TLS. */
public final class RocketMqGrpcLoad {
    private static final String GROUP = "receivers";
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final ClientServiceProvider clients = ClientServiceProvider.loadService();
    private final LongAdder sent = new LongAdder();
    private final LongAdder received = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private volatile boolean sending = true;

    private RocketMqGrpcLoad() {}

    /** Takes the name server's address, the seconds of warm-up and of measurement, and the gRPC address. */
    public static void main(String[] args) throws Exception {
        RocketMqLoad.exitOnFailure();
        DefaultMQProducer admin = new DefaultMQProducer("admin");
        admin.setNamesrvAddr(args[0]);
        admin.start();
        RocketMqLoad.createTopic(admin, Map.of("+message.type", "NORMAL"));
        createGroup(admin);
        admin.shutdown();

        RocketMqGrpcLoad load = new RocketMqGrpcLoad();
        load.run(load.connect(args[3]), Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        System.exit(0);
    }

    /** RocketMQ's proxy refuses a consumer whose group does not exist. */
    private static void createGroup(DefaultMQProducer admin) throws Exception {
        MQClientAPIImpl api =
                MQClientManager.getInstance().getOrCreateMQClientInstance(admin).getMQClientAPIImpl();
        SubscriptionGroupConfig group = new SubscriptionGroupConfig();
        group.setGroupName(GROUP);
        for (BrokerData broker : api.getTopicRouteInfoFromNameServer("TBW102", TIMEOUT.toMillis())
                .getBrokerDatas()) {
            api.createSubscriptionGroup(broker.selectBrokerAddr(), group, TIMEOUT.toMillis());
        }
    }

    private Producer connect(String endpoints) throws Exception {
        ClientConfiguration settings = ClientConfiguration.newBuilder()
                .setEndpoints(endpoints)
                .setRequestTimeout(TIMEOUT)
                .build();
        Producer producer = clients.newProducerBuilder()
                .setClientConfiguration(settings)
                .setTopics(RocketMqLoad.TOPIC)
                .setMaxAttempts(1)
                .build();
        clients.newPushConsumerBuilder()
                .setClientConfiguration(settings)
                .setConsumerGroup(GROUP)
                .setSubscriptionExpressions(Map.of(RocketMqLoad.TOPIC, FilterExpression.SUB_ALL))
                .setConsumptionThreadCount(RocketMqLoad.QUEUES)
                .setMessageListener(message -> {
                    received.increment();
                    return ConsumeResult.SUCCESS;
                })
                .build();
        send(producer, new byte[1]);
        RocketMqLoad.await("the first message", () -> received.sum() > 0);
        return producer;
    }

    private void run(Producer producer, int warmUpSeconds, int seconds) throws Exception {
        List<Thread> senders = new ArrayList<>();
        for (int i = 0; i < RocketMqBench.Workload.SYNCHRONOUS.senders; i++) {
            senders.add(new Thread(() -> {
                Bodies bodies = new Bodies();
                for (long number = 0; sending; number++) {
                    send(producer, bodies.numbered(number));
                }
            }));
        }
        senders.forEach(Thread::start);
        for (int span : new int[] {warmUpSeconds, seconds}) {
            SECONDS.sleep(span);
            System.out.println("count " + System.nanoTime() + " " + sent + " " + received + " " + refused);
        }
        sending = false;
        for (Thread sender : senders) {
            sender.join();
        }
        RocketMqLoad.await("every acknowledged message", () -> received.sum() >= sent.sum());
    }

    private void send(Producer producer, byte[] body) {
        try {
            producer.send(clients.newMessageBuilder()
                    .setTopic(RocketMqLoad.TOPIC)
                    .setBody(body)
                    .build());
            sent.increment();
        } catch (ClientException e) {
            refused.increment();
        }
    }
}
