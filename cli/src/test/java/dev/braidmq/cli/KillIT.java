package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kills the process and not the machine, so even async durability must keep whatever it confirmed. */
class KillIT {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource({"sync, 5", "async, 2"})
    void everyConfirmedMessageSurvivesInOrder(String durability, int kills) throws Exception {
        Random random = new Random(1);
        long confirmed = 0;
        long sent = 0;
        for (int round = 0; round <= kills; round++) {
            try (BraidProcess broker = BraidProcess.serve(dir, "--durability", durability)) {
                List<String> found = round == 0 ? List.of() : Orders.read(broker);
                assertThat((long) found.size())
                        .as("messages after kill %d", round)
                        .isBetween(confirmed, sent);
                for (int i = 0; i < found.size(); i++) {
                    assertThat(found.get(i))
                            .as("message %d after kill %d", i, round)
                            .isEqualTo(body(i));
                }
                if (round < kills) {
                    Load load = new Load(broker.connect(), found.size());
                    load.killAfter(2000 + random.nextInt(4000), broker);
                    confirmed = found.size() + load.highestConfirmedTag.get();
                    sent = load.next.get();
                }
            }
        }
    }

    /** Of many sizes, so that a kill can fall anywhere in a record. */
    private static String body(long number) {
        return number + " " + "x".repeat((int) (number * 31 % 1500));
    }

    /** Publishes numbered messages as fast as the broker takes them, until the connection breaks. */
    private static final class Load {
        final AtomicLong next;
        final AtomicLong highestConfirmedTag = new AtomicLong();
        private final AtomicLong nacks = new AtomicLong();
        private final Connection connection;

        Load(Connection connection, long first) {
            this.connection = connection;
            next = new AtomicLong(first);
        }

        void killAfter(int confirms, BraidProcess broker) throws Exception {
            Channel channel = Orders.open(connection);
            channel.addConfirmListener(
                    (tag, multiple) -> highestConfirmedTag.accumulateAndGet(tag, Math::max),
                    (tag, multiple) -> nacks.incrementAndGet());
            CompletableFuture<Exception> broken = CompletableFuture.supplyAsync(() -> publish(channel));
            await().atMost(BraidProcess.PATIENCE)
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> highestConfirmedTag.get() >= confirms || broken.isDone());
            assertThat(broken).as("the load runs until the kill").isNotDone();

            broker.close();

            broken.get(BraidProcess.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            // Confirms that were already on their way count too.
            await().atMost(BraidProcess.PATIENCE).until(() -> !connection.isOpen());
            assertThat(nacks).hasValue(0);
        }

        private Exception publish(Channel channel) {
            try {
                while (true) {
                    Orders.send(channel, body(next.getAndIncrement()));
                }
            } catch (IOException | ShutdownSignalException e) {
                return e;
            }
        }
    }
}
