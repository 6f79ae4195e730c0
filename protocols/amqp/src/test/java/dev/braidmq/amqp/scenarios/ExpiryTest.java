package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Messages.expiringAfter;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Time to live, set on the queue or on the message. */
class ExpiryTest extends WithAmqp {
    @Test
    void queueTtlExpiresEachMessageAtItsOwnTime() throws Exception {
        client.deadLettering("q", Map.of("x-message-ttl", 2000));
        client.fill("q", "old");
        broker.advance(ofSeconds(1));
        client.fill("q", "young");

        broker.advance(ofMillis(1001));

        assertThat(deaths(client.get("dead"))).containsExactly("q expired 1");
        assertThat(client.drain("q")).containsExactly("young");
    }

    @Test
    void shorterOfTheTwoTtlsApplies() throws Exception {
        client.deadLettering("short", Map.of("x-message-ttl", 500));
        client.deadLettering("long", Map.of("x-message-ttl", 60_000));
        client.publish("", "short", expiringAfter(ofMinutes(1)), "by the queue");
        client.publish("", "long", expiringAfter(ofMillis(500)), "by the message");

        broker.advance(ofMillis(501));

        assertThat(client.drain("dead", 2)).containsExactlyInAnyOrder("by the queue", "by the message");
    }

    @Test
    void expiredMessageIsNeverDeliveredEvenFromBehindTheHead() throws Exception {
        client.queue("q");
        client.fill("q", "a");
        client.publish("", "q", expiringAfter(ofMillis(100)), "expired");
        client.fill("q", "b");

        broker.advance(ofMillis(101));

        assertThat(client.consume("q").take(2)).containsExactly("a", "b");
    }

    @Test
    void copiesOfOneMessageExpireSeparately() throws Exception {
        client.queue("brief", Map.of("x-message-ttl", 500));
        channel.queueBind("brief", "amq.fanout", "");
        client.boundQueue("lasting", "amq.fanout", "");
        client.publish("amq.fanout", "", "m");

        broker.advance(ofMillis(501));

        client.awaitCount("brief", 0);
        assertThat(client.drain("lasting")).containsExactly("m");
    }

    @Test
    void timeToLiveRunsOnWhileTheBrokerIsDown() throws Exception {
        client.deadLettering("q", Map.of());
        client.publish("", "q", expiringAfter(ofSeconds(2)), "during");
        client.publish("", "q", expiringAfter(ofSeconds(20)), "after");

        broker.stop();
        broker.advance(ofSeconds(3));
        connect();
        assertThat(client.drain("dead", 1)).containsExactly("during");

        broker.advance(ofMillis(17_001));
        assertThat(client.drain("dead", 1)).containsExactly("after");
    }

    @Test
    void largeBacklogExpiresWholeAndInOrder() throws Exception {
        client.deadLettering("q", Map.of("x-message-ttl", 3000));
        client.fill("q", numbers(0, 10_000));

        broker.advance(ofMillis(3001));

        assertThat(client.consumeWithoutAcks("dead").take(10_000)).isEqualTo(numbers(0, 10_000));
        assertThat(client.count("q")).isZero();
    }
}
