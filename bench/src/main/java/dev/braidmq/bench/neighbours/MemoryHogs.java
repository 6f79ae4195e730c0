package dev.braidmq.bench.neighbours;

import static dev.braidmq.bench.neighbours.CarelessAmqp.SMALL_BODY;

import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Clients that take memory and give none back. */
final class MemoryHogs {
    private static final int LEAKED = 140_000;

    private interface Leak {
        void once(CarelessAmqp client, int number) throws IOException;
    }

    private MemoryHogs() {}

    static String leakQueues(BrokerProcess broker, int scale) throws Exception {
        return leak(broker, LEAKED * scale, "queues with a binding and a message", (client, number) -> {
            client.declare("s." + number);
            client.bind("s." + number, "amq.topic", "user." + number + ".#", Map.of());
            client.publish("", "s." + number, SMALL_BODY);
        });
    }

    static String leakConsumers(BrokerProcess broker, int scale) throws Exception {
        return leak(
                broker,
                LEAKED * scale,
                "consumers",
                (client, number) -> client.channel.basicConsume("q", new DefaultConsumer(client.channel)));
    }

    /** Takes all that it is given, on five channels, and acknowledges nothing. */
    static String hoard(BrokerProcess broker, int scale) throws Exception {
        int count = 300_000 * scale;
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            client.declare("big");
            for (int i = 0; i < count; i++) {
                client.publish("", "big", SMALL_BODY);
            }
            client.expect("big", count);
            for (int i = 0; i < 5; i++) {
                new Receiver(client.connection, "big", 0, body -> false).tryAwait(count, Duration.ofMillis(500));
            }
            long held = count - client.channel.messageCount("big");
            return String.format(Locale.ROOT, "A consumer hoarded %,d of %,d messages, and left", held, count);
        }
    }

    /** It stops at the first refusal, which closes its channel. */
    private static String leak(BrokerProcess broker, int count, String what, Leak leak) throws Exception {
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            client.declare("q");
            int sent = 0;
            try {
                for (; sent < count; sent++) {
                    leak.once(client, sent);
                }
                client.catchUp();
                return String.format(Locale.ROOT, "A client leaked %,d %s", count, what);
            } catch (IOException | ShutdownSignalException e) {
                ShutdownSignalException closed = client.channel.getCloseReason();
                if (closed == null || closed.getReason() == null) {
                    throw e;
                }
                return String.format(Locale.ROOT, "A client that leaked %s was refused within %,d", what, sent);
            }
        }
    }
}
