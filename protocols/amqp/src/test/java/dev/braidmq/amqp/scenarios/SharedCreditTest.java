package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.braidmq.broker.fixture.Partitioned;
import dev.braidmq.broker.fixture.RawClient;
import dev.braidmq.engine.delivery.Leases;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers take turns at whatever credit they have in common. */
class SharedCreditTest extends WithAmqp {
    private RawClient raw;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChannelsPrefetchGoesRoundItsQueuesAndConsumers(boolean fromDisk) throws Exception {
        fill(20, "a", "b");
        if (fromDisk) {
            restart();
        }
        fill(20, "c");
        shareOneMessage();
        // This queue is in memory, and takes the credit first.
        consume("c", "c", Map.of());
        consume("a1", "a", Map.of());
        consume("a2", "a", Map.of());
        consume("b", "b", Map.of());

        var tags = take(12, false);

        assertThat(tags.subList(0, 4)).containsExactlyInAnyOrder("a1", "a2", "b", "c");
        assertThat(tags.subList(4, 8)).isEqualTo(tags.subList(0, 4)).isEqualTo(tags.subList(8, 12));
    }

    @Test
    void aMessageThatIsRequeuedForEverDoesNotKeepThePrefetch() throws Exception {
        fill(1, "a", "b");
        shareOneMessage();
        consume("a", "a", Map.of());
        consume("b", "b", Map.of());

        assertThat(take(4, true)).containsExactly("a", "b", "a", "b");
    }

    @Test
    void aConsumerThatDoesNotAcknowledgeTakesNoneOfItButWaitsWhileItIsUsedUp() throws Exception {
        fill(1, "held");
        fill(3, "free");
        channel.basicQos(1, true);
        var free = client.consumeWithoutAcks("free");
        assertThat(free.take(3)).hasSize(3);
        channel.basicConsume("held", false, (tag, delivery) -> {}, tag -> {});
        client.awaitCount("held", 0);

        client.fill("free", "a", "b");
        assertThat(client.count("free")).isEqualTo(2);
        channel.basicAck(0, true);

        assertThat(free.take(2)).containsExactly("a", "b");
    }

    @Test
    void aStreamSharesItWithAQueue() throws Exception {
        Partitioned.declare(client);
        Partitioned.fill(client, 5);
        fill(5, "q");
        shareOneMessage();
        raw.send(1, new AMQP.Basic.Qos.Builder().prefetchCount(10).build());
        raw.expect(AMQP.Basic.QosOk.class);
        consume("t", "t", Map.of("x-stream-offset", "first"));
        consume("q", "q", Map.of());

        assertThat(take(6, false)).containsExactly("t", "q", "t", "q", "t", "q");
    }

    @Test
    void aConsumersPriorityStillCountsWithinItsQueueAndOnlyThere() throws Exception {
        fill(20, "a", "b");
        shareOneMessage();
        consume("high", "a", Map.of("x-priority", 5));
        consume("low", "a", Map.of());
        consume("b", "b", Map.of());

        var tags = take(12, false);

        assertThat(tags).doesNotContain("low");
        assertThat(frequency(tags, "b")).isBetween(4, 6);
    }

    @Test
    void creditThatComesBackTogetherIsDivided() throws Exception {
        fill(30, "a", "b");
        raw = broker.rawClient();
        raw.send(1, new AMQP.Basic.Qos.Builder().prefetchCount(10).global().build());
        raw.expect(AMQP.Basic.QosOk.class);
        consume("a", "a", Map.of());
        assertThat(read(10)).containsOnly("a");
        consume("b", "b", Map.of());

        raw.send(1, new AMQP.Basic.Ack.Builder().deliveryTag(10).multiple().build());

        assertThat(frequency(read(10), "b")).isBetween(5, 7);
    }

    @Test
    void soIsTheCapOnUnacknowledgedMessages() throws Exception {
        fill(Leases.MAX_HELD + 10, "a");
        fill(10, "b");
        raw = broker.rawClient();
        consume("a", "a", Map.of());
        read(Leases.MAX_HELD);
        consume("b", "b", Map.of());

        var tags = new ArrayList<String>();
        for (int tag = 1; tag <= 4; tag++) {
            raw.send(1, new AMQP.Basic.Ack.Builder().deliveryTag(tag).build());
            tags.addAll(read(1));
        }

        assertThat(tags).containsExactly("b", "a", "b", "a");
    }

    /** The kernel's buffers take a few of these messages. From then on, each fills the connection's output by itself. */
    @Test
    void soIsTheRoomInAConnectionsOutputAmongTheConsumersOfAllItsChannels() throws Exception {
        var queues = List.of("1a", "1b", "2a", "2b");
        for (var queue : queues) {
            client.boundQueue(queue, "amq.fanout", "");
        }
        var body = noise(1_100_000);
        for (int i = 0; i < 16; i++) {
            client.publish("amq.fanout", "", PERSISTENT, body);
        }
        raw = broker.rawClient();
        raw.send(2, new AMQP.Channel.Open.Builder().build());
        raw.expect(AMQP.Channel.OpenOk.class);
        for (var queue : queues) {
            var consume = new AMQP.Basic.Consume.Builder().queue(queue).consumerTag(queue);
            raw.send(queue.charAt(0) - '0', consume.noAck().nowait().build());
        }
        eventually(() -> assertThat(channel.consumerCount("2b")).isOne());

        var tags = read(28);

        assertThat(queues)
                .allSatisfy(queue -> assertThat(frequency(tags, queue)).isGreaterThanOrEqualTo(4));
    }

    private void fill(int count, String... queues) throws Exception {
        for (var queue : queues) {
            client.queue(queue);
            client.fill(queue, numbers(0, count));
        }
    }

    private void shareOneMessage() throws IOException {
        raw = broker.rawClient();
        raw.send(1, new AMQP.Basic.Qos.Builder().prefetchCount(1).global().build());
        raw.expect(AMQP.Basic.QosOk.class);
    }

    private void consume(String tag, String queue, Map<String, Object> arguments) throws IOException {
        var consume = new AMQP.Basic.Consume.Builder().queue(queue).consumerTag(tag);
        raw.send(1, consume.arguments(arguments).nowait().build());
    }

    /** Takes deliveries one at a time, and gives their consumers' tags. */
    private List<String> take(int count, boolean requeue) throws IOException {
        var tags = new ArrayList<String>();
        while (tags.size() < count) {
            tags.addAll(read(1));
            raw.send(
                    1,
                    new AMQP.Basic.Reject.Builder()
                            .deliveryTag(tags.size())
                            .requeue(requeue)
                            .build());
        }
        return tags;
    }

    private List<String> read(int count) throws IOException {
        var tags = new ArrayList<String>();
        while (tags.size() < count) {
            tags.add(raw.expect(AMQP.Basic.Deliver.class).getConsumerTag());
            raw.readContent();
        }
        return tags;
    }
}
