package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.nsq.scenarios.WithNsq;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How AMQP's and NSQ's ways of giving a message back are delayed, and how the APIs count what waits. */
class BackingOffTest extends WithNsq {
    @Test
    void aRejectAndAClosedChannelAreFailuresAndANackIsNot() throws Exception {
        var amqp = broker.client();
        amqp.queue(
                "q",
                Map.of(
                        "x-queue-type",
                        "quorum",
                        "x-delayed-retry-type",
                        "failed",
                        "x-delayed-retry-min",
                        1000,
                        "x-delayed-retry-max",
                        9000));
        amqp.fill("q", "a");

        amqp.channel().basicNack(amqp.get("q").getEnvelope().getDeliveryTag(), false, true);
        var nacked = amqp.get("q");
        assertThat(header(nacked, "x-delivery-count")).isNull();
        assertThat(header(nacked, "x-acquired-count")).isEqualTo(1L);

        amqp.channel().basicReject(nacked.getEnvelope().getDeliveryTag(), true);
        assertThat(amqp.count("q")).isZero();
        var row = broker.http().get("/api/queues/%2F/q");
        assertThat(row.path("messages_delayed").asInt()).isOne();
        assertThat(row.path("messages").asInt()).isOne();
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_delayed_messages{vhost=\"/\"} 1");
        broker.advance(ofSeconds(1));

        var leaving = amqp.sibling();
        leaving.get("q");
        leaving.channel().close();
        eventually(() -> assertThat(broker.http()
                        .get("/api/queues/%2F/q")
                        .path("messages_delayed")
                        .asInt())
                .isOne());
        broker.advance(ofMillis(1999));
        restart();
        amqp = broker.client();
        assertThat(amqp.count("q")).isZero();
        broker.advance(ofMillis(1));

        var last = amqp.get("q");
        assertThat(last.getEnvelope().isRedeliver()).isTrue();
        assertThat(header(last, "x-delivery-count")).isEqualTo(2L);
        assertThat(header(last, "x-acquired-count")).isEqualTo(3L);
    }

    @Test
    void aChannelBacksOffByItsTopicsPolicyUnlessTheConsumerNamesADelay() throws Exception {
        var consumer = subscribe("c", 1);
        broker.http().policy("^t$", Map.of("delayed-retry-type", "all", "delayed-retry-min", 20_000));
        publish("a", "b");

        consumer.send("REQ " + consumer.next().id() + " 0");
        consumer.send("REQ " + consumer.next().id() + " 1000");
        awaitStat("c", "deferred_count", 2);

        broker.advance(ofSeconds(2));
        assertThat(consumer.finish(1)).containsExactly("b/2");
        awaitStat("c", "deferred_count", 1);
        broker.advance(ofSeconds(18));
        assertThat(consumer.finish(1)).containsExactly("a/2");
    }
}
