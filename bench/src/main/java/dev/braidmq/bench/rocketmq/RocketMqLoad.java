package dev.braidmq.bench.rocketmq;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.braidmq.bench.harness.Bodies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.exception.RemotingException;

/**
 * RocketMQ's own client, in a process of its own so that each broker meets it equally cold. It sends in each {@link
 * RocketMqBench.Workload} in turn, and prints "count NANOS SENT RECEIVED REFUSED" as each measurement begins and ends.
 */
public final class RocketMqLoad implements SendCallback {
    static final String TOPIC = "bench";
    static final int QUEUES = 4;
    private static final int PATIENCE_SECONDS = 120;

    private final DefaultMQProducer producer = new DefaultMQProducer("senders");
    private final DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("receivers");
    private final Semaphore window = new Semaphore(RocketMqBench.WINDOW);
    private final LongAdder sent = new LongAdder();
    private final LongAdder received = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private volatile boolean sending;

    private RocketMqLoad() {}

    /** Takes the name server's address, and the seconds of warm-up and of measurement. */
    public static void main(String[] args) throws Exception {
        exitOnFailure();
        RocketMqLoad load = new RocketMqLoad();
        load.connect(args[0]);
        for (RocketMqBench.Workload workload : RocketMqBench.Workload.values()) {
            load.run(workload, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        }
        System.exit(0);
    }

    static void exitOnFailure() {
        // The client's threads would keep the process alive.
        Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> {
            System.out.println(thread.getName() + " failed: " + cause);
            for (Throwable inner = cause.getCause(); inner != null; inner = inner.getCause()) {
                System.out.println("because of " + inner);
            }
            System.exit(1);
        });
    }

    @SuppressWarnings("deprecation")
    static void createTopic(DefaultMQProducer producer, Map<String, String> attributes) throws Exception {
        await("the topic", () -> {
            try {
                producer.createTopic("TBW102", TOPIC, QUEUES, attributes);
                return producer.fetchPublishMessageQueues(TOPIC).size() == QUEUES;
            } catch (MQClientException notRegisteredYet) {
                return false;
            }
        });
    }

    private void connect(String nameServer) throws Exception {
        producer.setNamesrvAddr(nameServer);
        producer.setInstanceName("producer");
        producer.setRetryTimesWhenSendFailed(0);
        producer.setRetryTimesWhenSendAsyncFailed(0);
        producer.setSendMsgTimeout(10_000);
        producer.start();
        createTopic(producer, Map.of());

        consumer.setNamesrvAddr(nameServer);
        consumer.setInstanceName("consumer");
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        // The client may skip a heartbeat as it starts, and RocketMQ then refuses its pulls until the next.
        consumer.setHeartbeatBrokerInterval(2000);
        consumer.setConsumeThreadMin(QUEUES);
        consumer.setConsumeThreadMax(QUEUES);
        consumer.setConsumeMessageBatchMaxSize(32);
        consumer.subscribe(TOPIC, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            received.add(batch.size());
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        onSuccess(producer.send(new Message(TOPIC, new byte[1])));
        window.acquire();
        awaitDeliveries();
    }

    private void run(RocketMqBench.Workload workload, int warmUpSeconds, int seconds) throws Exception {
        sending = true;
        List<Thread> senders = new ArrayList<>();
        for (int i = 0; i < workload.senders; i++) {
            senders.add(new Thread(() -> send(workload == RocketMqBench.Workload.ASYNCHRONOUS)));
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
        awaitDeliveries();
    }

    private void send(boolean asynchronous) {
        Bodies bodies = new Bodies();
        for (long number = 0; sending; number++) {
            Message message = new Message(TOPIC, bodies.numbered(number).clone());
            window.acquireUninterruptibly();
            try {
                if (asynchronous) {
                    producer.send(message, this);
                } else {
                    onSuccess(producer.send(message));
                }
            } catch (MQClientException | MQBrokerException | RemotingException | InterruptedException e) {
                onException(e);
            }
        }
    }

    @Override
    public void onSuccess(SendResult result) {
        (result.getSendStatus() == SendStatus.SEND_OK ? sent : refused).increment();
        window.release();
    }

    @Override
    public void onException(Throwable cause) {
        refused.increment();
        window.release();
    }

    private void awaitDeliveries() throws Exception {
        await(
                "every acknowledged message",
                () -> window.availablePermits() == RocketMqBench.WINDOW && received.sum() >= sent.sum());
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            if (System.nanoTime() > deadline) {
                throw new IOException("waited " + PATIENCE_SECONDS + " s for " + what);
            }
            Thread.sleep(100);
        }
    }
}
