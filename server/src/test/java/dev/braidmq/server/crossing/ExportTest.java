package dev.braidmq.server.crossing;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What clients of every protocol made comes back from an export, and routes and retains as it did. */
class ExportTest extends WithAllClients {
    @Test
    void topicsComeBackWithTheirBindingsChannelsAndGroups() throws Exception {
        var partitions = createTopic(4);
        var consumer = pull("g", partitions);
        send(List.of("old"));
        poll(consumer, 1);
        consumer.commit(Set.copyOf(partitions), true);
        for (var topic : List.of("far", "both", "amq.odd", "brief%23ephemeral")) {
            broker.nsqHttp().post("/topic/create?topic=" + topic, new byte[0]);
            broker.nsqHttp().post("/channel/create?channel=c&topic=" + topic, new byte[0]);
        }
        for (var topic : List.of("t", "far", "both", "amq.odd", "brief#ephemeral")) {
            amqp().channel().queueBind(topic, "amq.topic", "order.#");
        }
        amqp().boundQueue("both", "amq.topic", "queue");
        link("topic:far", "queue:copies");
        inTime(() -> assertThat(broker.http().status(OWN + "/groups/%2F/t/g")).isEqualTo(200));
        consumer.shutdown();
        var export = broker.http().get("/api/definitions");
        var retention = broker.http().get(OWN + "/topics/%2F/t").get("retention_ms");

        broker.http().delete("/api/vhosts/%2F");
        assertThat(broker.http().post("/api/definitions", export).get("skipped"))
                .isEmpty();
        restartAll();
        amqp().publish("amq.topic", "order.new", "new");

        assertThat(broker.http().get("/api/definitions")).isEqualTo(export);
        assertThat(amqp().drain("copies", 1)).containsExactly("new");
        assertThat(amqp().count("both")).isZero();
        assertThat(queues("t")).hasSize(4);
        assertThat(broker.http().get(OWN + "/topics/%2F/t").get("retention_ms")).isEqualTo(retention);
        broker.advance(Duration.ofDays(5));
        for (var reader :
                List.of("channels/%2F/far/c", "channels/%2F/both/c", "channels/%2F/amq.odd/c", "groups/%2F/t/g")) {
            assertThat(broker.http().get(OWN + "/" + reader).get("backlog").asInt())
                    .as(reader)
                    .isOne();
        }
        assertThat(export.toString()).doesNotContain("ephemeral");
    }

    @Test
    void aBindingOnTimestampsAndDecimalsComesBackWithTheirTypes() throws Exception {
        var day = Date.from(Instant.parse("2030-01-01T00:00:00Z"));
        Map<String, Object> headers =
                Map.of("day", day, "a/b", new BigDecimal("1.50"), "in", List.of(Map.of("n", BigDecimal.TEN), day));
        amqp().queue("q");
        amqp().channel().queueBind("q", "amq.match", "", headers);
        var export = broker.http().get("/api/definitions/%2F");

        broker.http().vhost("copy");
        broker.http().post("/api/definitions/copy", export);

        var copy = broker.client("guest", "guest", "copy");
        var properties = new AMQP.BasicProperties.Builder().headers(headers).build();
        copy.channel().basicPublish("amq.match", "", properties, new byte[] {'a'});
        assertThat(copy.count("q")).isOne();
        assertThat(broker.http().post("/api/definitions/%2F", export).get("changed"))
                .isEmpty();
        var mistaken = export.deepCopy();
        mistaken.withObject("/bindings/0/braid_types").put("/day", "date");
        assertThat(broker.http().send("POST", "/api/definitions/copy", mistaken).refusal())
                .startsWith("400 bindings[0]")
                .contains("braid_types");
    }

    @Test
    void aLinkThatWaitsForAnEndComesBackWaiting() throws Exception {
        amqp().channel().exchangeDeclare("gone", "fanout", true);
        link("exchange:gone", "queue:out");
        amqp().channel().exchangeDelete("gone");

        broker.http().vhost("copy");
        broker.http().post("/api/definitions/copy", broker.http().get("/api/definitions/%2F"));

        var copy = broker.client("guest", "guest", "copy");
        copy.channel().exchangeDeclare("gone", "fanout", true);
        copy.publish("gone", "", "a");
        assertThat(copy.drain("out", 1)).containsExactly("a");
    }
}
