package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How queues come and go. */
class QueueLifecycleTest extends WithAmqp {
    @Test
    void serverNamesAreDistinctAndUsable() throws Exception {
        var first = channel.queueDeclare().getQueue();
        var second = channel.queueDeclare().getQueue();
        client.fill(first, "m");

        assertThat(first).startsWith("amq.gen-").isNotEqualTo(second);
        assertThat(client.drain(first)).containsExactly("m");
    }

    @Test
    void exclusiveQueueIsLockedAndGoesWithItsSocket() throws Exception {
        var owner = broker.rawClient();
        owner.send(1, new AMQP.Queue.Declare.Builder().queue("mine").exclusive().build());
        owner.expect(AMQP.Queue.DeclareOk.class);
        assertThat(client.attempt(other -> other.consume("mine"))).startsWith("channel 405 RESOURCE_LOCKED");

        owner.close();

        eventually(() -> assertThat(client.routes("", "mine")).isFalse());
    }

    @Test
    void autoDeleteQueueGoesWithItsLastConsumer() throws Exception {
        channel.queueDeclare("q", true, false, true, null);
        var first = client.consume("q");
        var second = broker.client();
        second.consume("q");

        first.cancel();
        assertThat(client.hasQueue("q")).isTrue();

        second.connection().close();
        eventually(() -> assertThat(client.hasQueue("q")).isFalse());
    }

    @Test
    void purgeDropsReadyMessagesButNotUnacknowledgedOnes() throws Exception {
        client.queue("q");
        client.fill("q", "a", "b", "c");
        var held = client.get("q");

        assertThat(channel.queuePurge("q").getMessageCount()).isEqualTo(2);

        client.requeue(held);
        client.fill("q", "d");
        assertThat(client.drain("q")).containsExactly("a*", "d");
    }

    @Test
    void deleteCancelsConsumersAndTheirAcksMissTheNextQueueOfThatName() throws Exception {
        client.queue("q");
        client.fill("q", "old", "waiting");
        var inbox = client.consume("q", 1, Map.of());
        var old = inbox.next();

        assertThat(broker.client().channel().queueDelete("q").getMessageCount()).isEqualTo(1);
        inbox.awaitCancelByBroker();

        client.queue("q");
        client.fill("q", "new");
        client.ack(old);
        assertThat(client.drain("q")).containsExactly("new");
    }

    @Test
    void unusedQueueExpiresWithoutDeadLettering() throws Exception {
        client.deadLettering("q", Map.of("x-expires", 1000));
        client.fill("q", "m");

        broker.advance(ofMillis(1001));

        eventually(() -> assertThat(client.routes("", "q")).isFalse());
        assertThat(client.count("dead")).isZero();
    }

    @Test
    void consumerGetAndDeclareEachPutOffExpiry() throws Exception {
        var expires = Map.<String, Object>of("x-expires", 2000);
        for (var name : List.of("consumed", "got", "declared", "idle")) {
            client.queue(name, expires);
        }
        var inbox = client.consume("consumed");
        broker.advance(ofMillis(1200));
        channel.basicGet("got", true);
        client.queue("declared", expires);

        broker.advance(ofMillis(1200));
        eventually(() -> assertThat(client.routes("", "idle")).isFalse());
        for (var name : List.of("consumed", "got", "declared")) {
            assertThat(client.routes("", name)).as(name).isTrue();
        }

        inbox.cancel();
        broker.advance(ofMillis(2001));
        for (var name : List.of("consumed", "got", "declared")) {
            eventually(() -> assertThat(client.routes("", name)).as(name).isFalse());
        }
    }

    @Test
    void anApplicationNeedNotRepeatTheArgumentsThatOnlyBraidHasButCannotChangeThem() throws Exception {
        client.queue("made", Map.of("x-retention", "1h", "x-max-publish-rate", 100));

        assertThat(client.attempt(other -> other.queue("made"))).isEqualTo("ok");
        assertThat(client.attempt(other -> other.queue("made", Map.of("x-retention", "2h"))))
                .startsWith("channel 406 PRECONDITION_FAILED - inequivalent arg 'x-retention'");
    }
}
