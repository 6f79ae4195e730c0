package dev.braidmq.bench.neighbours;

import dev.braidmq.bench.harness.BrokerProcess;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Clients that write much, and leave the broker to reclaim it. */
final class SpaceHogs {
    private static final int LARGE_BYTES = 100_000;

    private SpaceHogs() {}

    static String abandonDelays(BrokerProcess broker, int scale) throws Exception {
        int count = 5000 * scale;
        byte[] body = new byte[LARGE_BYTES];
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            client.channel.exchangeDeclare(
                    "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
            for (int i = 0; i < count; i++) {
                client.publish(
                        "later", body, Map.of("x-delay", Duration.ofDays(30).toMillis()));
            }
            client.channel.exchangeDelete("later");
        }
        return String.format(Locale.ROOT, "%,d delayed messages of 100 kB lost their exchange", count);
    }

    static String broadcastToIdleQueues(BrokerProcess broker, int scale) throws Exception {
        int queues = 1000 * scale;
        int broadcasts = 40;
        byte[] body = new byte[LARGE_BYTES];
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            client.declare("churn");
            for (int i = 0; i < queues; i++) {
                client.declare("user" + i);
                client.bind("user" + i, "amq.fanout", "", Map.of());
            }
            for (int i = 0; i < broadcasts; i++) {
                for (int j = 0; j < 160; j++) {
                    client.publish("", "churn", body);
                }
                client.publish("amq.fanout", "", new byte[10_000]);
                client.channel.queuePurge("churn");
            }
            client.expect("user0", broadcasts);
        }
        return String.format(Locale.ROOT, "40 broadcasts went to %,d idle queues, amid 640 MB of churn", queues);
    }
}
