package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.expiringAfter;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.rocketmq.scenarios.Arrivals;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest extends WithAllClients {
    @Test
    void aQueueWithARetentionGivesAcknowledgedMessagesAgainUntilTheyAreTooOld() throws Exception {
        amqp().queue("q");
        assertThat(refusal("/replay/%2F", Map.of("address", "queue:q", "since", 0)))
                .startsWith("400")
                .contains("retention");
        broker.http().policy("^q$", Map.of("retention", "1h"));
        amqp().fill("q", "early");
        broker.advance(Duration.ofMinutes(30));
        long cut = broker.clock().millis();
        amqp().fill("q", "a", "b");
        amqp().drain("q");
        amqp().fill("q", "unread");
        restartAll();
        assertThat(amqp().count("q")).isOne();

        assertThat(replay("queue:q", cut)).isEqualTo(2);

        restartAll();
        assertThat(amqp().drain("q")).containsExactly("a*", "b*", "unread");
        broker.advance(Duration.ofMinutes(31));
        eventually(() -> {
            replay("queue:q", 0);
            var replayed = amqp().drain("q");
            // Retention lets go only of what is finished, so it must fall due now and not during the next replay.
            broker.advance(Duration.ofSeconds(2));
            assertThat(replayed).containsExactly("a*", "b*", "unread*");
        });
    }

    @Test
    void whatHasExpiredSinceItWasFinishedIsLeftOut() throws Exception {
        amqp().deadLettering("q", Map.of("x-retention", "1h", "x-message-ttl", 60_000));
        amqp().fill("q", "old");
        amqp().drain("q");
        broker.advance(Duration.ofMinutes(2));
        amqp().fill("q", "young");
        amqp().publish("", "q", expiringAfter(Duration.ofSeconds(1)), "brief");
        amqp().drain("q");
        broker.advance(Duration.ofSeconds(2));

        assertThat(replay("queue:q", 0)).isOne();

        assertThat(amqp().drain("q")).containsExactly("young*");
        assertThat(amqp().count("dead")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"x-max-length, 1", "x-max-length-bytes, 1", "x-delivery-limit, 0"})
    void itIsRefusedIfALimitWouldDeadLetterWhatComesBack(String limit, int value) throws Exception {
        amqp().deadLettering("q", Map.of("x-queue-type", "quorum", "x-retention", "1h", limit, value));
        for (var body : List.of("a", "b")) {
            amqp().fill("q", body);
            amqp().drain("q");
        }

        assertThat(refusal("/replay/%2F", Map.of("address", "queue:q", "since", 0)))
                .startsWith("400")
                .contains("limit");

        assertThat(amqp().count("q") + amqp().count("dead")).isZero();
    }

    @Test
    void aChannelIsRewoundAndNoOtherIs() throws Exception {
        createTopic(1);
        var rewound = nsqSubscriber("c");
        var other = nsqSubscriber("other");
        eventually(() -> assertThat(broker.http().get(OWN + "/groups")).hasSize(2));
        nsqPublisher().publish("t", bytes("old"));
        broker.advance(Duration.ofSeconds(1));
        nsqPublisher().publish("t", bytes("new"));
        await(rewound, 2);
        eventually(() -> assertThat(
                        post("/peek/%2F", Map.of("address", "channel:t/c")).path("messages"))
                .isEmpty());

        assertThat(replay("channel:t/c", broker.clock().millis())).isOne();

        nsqPublisher().publish("t", bytes("last"));
        assertThat(await(rewound, 4)).containsExactly("old", "new", "new", "last");
        assertThat(await(other, 3)).containsExactly("old", "new", "last");
    }

    @Test
    void aGroupIsRewoundWhileItRuns() throws Exception {
        createTopic(1);
        send(List.of("old"));
        broker.advance(Duration.ofSeconds(1));
        send(List.of("new"));
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.start();
        awaitNoLag(consumer);

        assertThat(replay("group:t/g", broker.clock().millis())).isOne();

        assertThat(arrivals.bodies(3)).containsExactly("old", "new", "new");
    }

    private int replay(String address, long sinceMillis) throws IOException {
        return post("/replay/%2F", Map.of("address", address, "since", sinceMillis))
                .path("replayed")
                .asInt();
    }
}
