package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.rocketmq.scenarios.Arrivals;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SpreadTest extends WithAllClients {
    private static final int KEYS = 12;
    private static final int BACKLOG = 600;

    /** The group has finished one message, and has a backlog in the only partition. */
    @BeforeEach
    void fallBehind() throws Exception {
        var queue = createTopic(1).get(0);
        send(List.of("finished"));
        var consumer = pull("g", List.of(queue));
        // Until its first pull, the client may yet overwrite the offset with the one that it asked the broker for.
        poll(consumer, 1);
        consumer.commit(Map.of(queue, 1L), true);
        eventually(() -> assertThat(lags()).containsExactly(0L));
        producer().send(numbers(0, BACKLOG).stream().map(SpreadTest::keyed).toList());
        restartAll();
    }

    @Test
    void eachKeyStaysInOrderAndNothingNewOvertakesTheBacklog() throws Exception {
        assertThat(spread(4).path("spread").asInt()).isEqualTo(BACKLOG);
        producer().send(keyed("" + BACKLOG), queue(0));
        restartAll();

        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.start();
        inTime(() -> {
            persistOffsets(consumer);
            assertThat(arrivals.bodies()).hasSize(BACKLOG + 1);
        });

        var got = arrivals.await(BACKLOG + 1);
        assertThat(text(got.get(BACKLOG))).isEqualTo("" + BACKLOG);
        assertThat(got.subList(0, BACKLOG)).extracting(MessageExt::getQueueId).containsOnly(1, 2, 3);
        got.stream()
                .collect(Collectors.groupingBy(MessageExt::getKeys))
                .forEach((key, ofKey) -> assertThat(ofKey)
                        .extracting(message -> Integer.parseInt(text(message)))
                        .isSorted()
                        .doesNotHaveDuplicates());
    }

    @Test
    void otherReadersSeeNoMessageTwice() throws Exception {
        var channel = nsqSubscriber("c");
        await(channel, BACKLOG + 1);

        spread(3);
        producer().send(message("last"), queue(2));

        assertThat(await(channel, BACKLOG + 2)).doesNotHaveDuplicates().endsWith("last");
        var newcomer = pull("newcomer", List.of(queue(2)));
        var polled = new ArrayList<String>();
        eventually(() -> {
            // It is held for its first seconds, in case it reads the older queue too.
            broker.advance(Duration.ofSeconds(1));
            polled.addAll(texts(newcomer.poll(20)));
            assertThat(polled).isNotEmpty();
        });
        assertThat(polled).containsExactly("last");
        var inbox = amqp().consume("t", 10, Map.of("x-stream-offset", "first", "x-stream-partition", 2));
        assertThat(inbox.take(1)).containsExactly("last");
    }

    @Test
    void itIsRefusedUnlessItWidensAndUntilTheLastOneIsFinished() throws Exception {
        var path = "/topics/%2F/t/spread";
        assertThat(refusal(path, Map.of("group", "g", "partitions", 1))).startsWith("400");
        assertThat(refusal(path, Map.of("group", "nobody", "partitions", 2))).startsWith("404");
        spread(2);
        assertThat(refusal(path, Map.of("group", "g", "partitions", 3))).contains("has not finished");
    }

    @Test
    void itGuessesNoKeyAndKeepsNoOrderOnlyIfToldSo() throws Exception {
        var path = "/topics/%2F/t/spread";

        assertThat(refusal(path, Map.of("group", "g", "partitions", 3)))
                .startsWith("400")
                .contains("--order-by");
        assertThat(refusal(path, Map.of("group", "g", "partitions", 3, "order_by", "misspelt")))
                .contains("no message has the property 'misspelt'");
        assertThat(refusal(path, Map.of("group", "g", "partitions", 3, "order_by", "KEYS", "unordered", true)))
                .startsWith("400");
        assertThat(lags()).containsExactly((long) BACKLOG);

        post(path, Map.of("group", "g", "partitions", 3, "unordered", true));
        assertThat(lags()).containsExactlyInAnyOrder(0L, BACKLOG / 2L, BACKLOG / 2L);
    }

    @Test
    void aSizeLimitRefusesItOrLosesNothing() throws Exception {
        broker.http().policy("^t$", Map.of("max-length-bytes", 3000));
        assertThat(refusal("/topics/%2F/t/spread", Map.of("group", "g", "partitions", 8, "order_by", "KEYS")))
                .startsWith("400")
                .contains("max-length-bytes", "388 bytes");
        assertThat(lags()).containsExactly((long) BACKLOG);

        broker.http().policy("^t$", Map.of("max-length-bytes", 3388));
        spread(8);

        assertThat(read(BACKLOG + 1)).hasSize(BACKLOG + 1);
        assertThat(amqp().count("t")).isEqualTo(2 * BACKLOG + 1);
    }

    @Test
    void aReplayWaitsUntilItIsFinishedAndThenGivesEachMessageOnce() throws Exception {
        var replay = Map.of("address", "group:t/g", "since", 0);
        spread(3);
        assertThat(refusal("/replay/%2F", replay)).contains("has not finished");
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.start();
        awaitNoLag(consumer);
        restartAll();

        assertThat(post("/replay/%2F", replay).path("replayed").asInt()).isEqualTo(BACKLOG + 1);

        assertThat(lags()).containsExactlyInAnyOrder(BACKLOG + 1L, 0L, 0L);
    }

    private JsonNode spread(int partitions) throws IOException {
        return post("/topics/%2F/t/spread", Map.of("group", "g", "partitions", partitions, "order_by", "KEYS"));
    }

    private MessageQueue queue(int id) throws Exception {
        return queues("t").stream()
                .filter(queue -> queue.getQueueId() == id)
                .findAny()
                .orElseThrow();
    }

    @SuppressWarnings("deprecation")
    private static void persistOffsets(DefaultMQPushConsumer consumer) {
        consumer.getDefaultMQPushConsumerImpl().persistConsumerOffset();
    }

    private static Message keyed(String number) {
        return new Message("t", "", "key" + Integer.parseInt(number) % KEYS, bytes(number));
    }
}
