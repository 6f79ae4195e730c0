package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Braid's own routes, and the numbers that they and the metrics report. */
class OperatingTest extends WithApi {

    @Test
    void totalsRatesAndAgesFollowTheTraffic() throws Exception {
        client.boundQueue("q", "amq.direct", "k");
        for (int i = 0; i < 10; i++) {
            client.publish("amq.direct", "k", "m" + i);
        }
        client.publish("amq.direct", "nowhere", "lost");
        client.requeue(client.get("q"));
        client.ack(client.get("q"));
        client.get("q");
        broker.advance(Duration.ofSeconds(5));

        assertThat(fields(
                        own("/queues/%2F/q"),
                        "ready",
                        "unacknowledged",
                        "oldest_age_ms",
                        "published/total",
                        "published/rate",
                        "delivered/total",
                        "redelivered/total",
                        "acknowledged/total"))
                .isEqualTo("8 1 5000 10 2.0 3 1 1");
        assertThat(fields(api().get("/api/exchanges/%2F/amq.direct").get("message_stats"), "publish_in", "publish_out"))
                .isEqualTo("11 10");
        assertThat(fields(
                        own("/status"),
                        "protocols/0/name",
                        "protocols/0/published/total",
                        "largest_backlogs/0/address"))
                .isEqualTo("amqp 11 queue:q");
        broker.advance(Duration.ofSeconds(5));
        assertThat(fields(own("/queues/%2F/q"), "published/total", "published/rate"))
                .isEqualTo("10 0.0");
    }

    @Test
    void theOldestAgeIsExactWhenItsPageIsOnDisk() throws Exception {
        channel.queueDeclare("q", true, false, false, null);
        client.fill("q", "first");
        broker.advance(Duration.ofMinutes(1));
        client.fill("q", Collections.nCopies(1100, "later"));
        restart();

        assertThat(own("/queues").at("/0/oldest_age_ms").asLong()).isEqualTo(60_000);
    }

    @Test
    void aPausedQueueFillsAndDeliversNothingUntilResumed() throws Exception {
        channel.queueDeclare("q", true, false, false, null);
        act("/queues/%2F/q/pause");
        restart();
        var inbox = client.consume("q");
        publish("queues/%2F/q", "a");

        assertThat(fields(own("/queues/%2F/q"), "paused", "ready")).isEqualTo("true 1");
        act("/queues/%2F/q/resume");
        assertThat(inbox.take(1)).containsExactly("a");
    }

    @Test
    void aChannelShowsItsLagInEachPartition() throws Exception {
        api().put(OWN + "/topics/%2F/t", Map.of("partitions", 2, "max_age_ms", 3_600_000));
        api().put(OWN + "/channels/%2F/t/c", Map.of());
        for (var key : List.of("a", "b", "c", "d", "e", "f")) {
            api().post(OWN + "/topics/%2F/t/publish", Map.of("payload", key, "routing_key", key));
        }

        var topic = own("/topics/%2F/t");
        var group = own("/groups").get(0);
        assertThat(fields(topic, "partitions", "messages", "max_lag", "retention_ms"))
                .isEqualTo("2 6 6 3600000");
        assertThat(fields(group, "topic", "name", "kind", "backlog")).isEqualTo("t c channel 6");
        assertThat(column(group.get("partition_details"), "lag"))
                .isEqualTo(column(topic.get("partition_details"), "messages"))
                .doesNotContain("0");

        assertThat(act("/channels/%2F/t/c/purge").get("purged").asInt()).isEqualTo(6);
        publish("topics/%2F/t", "g");
        assertThat(act("/topics/%2F/t/purge").get("purged").asInt()).isEqualTo(7);
        restart();
        assertThat(fields(own("/channels/%2F/t/c"), "backlog", "lost")).isEqualTo("0 1");
        api().delete(OWN + "/topics/%2F/t");
        assertThat(own("/groups")).isEmpty();
    }

    @Test
    void listsArePushedToListedAndPurged() throws Exception {
        publish("lists/%2F/jobs", "a", "b");
        api().post(OWN + "/lists/%2F/jobs/publish?db=3", Map.of("payload", "c"));

        assertThat(own("/lists").valueStream().map(list -> fields(list, "name", "db", "length")))
                .containsExactly("jobs 0 2", "jobs 3 1");
        assertThat(act("/lists/%2F/jobs/purge").get("purged").asInt()).isEqualTo(2);
        assertThat(column(own("/lists"), "db")).containsExactly("3");
    }

    @Test
    void aLargeBodyGoesInAndComesOut() throws Exception {
        channel.queueDeclare("q", true, false, false, null);
        var body = "0123456789é".repeat(50_000);
        publish("queues/%2F/q", body);
        restart();

        assertThat(api().post("/api/queues/%2F/q/get", Map.of("truncate", 11))
                        .at("/0/payload")
                        .asText())
                .isEqualTo("0123456789");
        assertThat(api().post("/api/queues/%2F/q/get", Map.of())
                        .at("/0/payload")
                        .asText())
                .isEqualTo(body);
    }

    @Test
    void metricsAreWellFormedAndTrue() throws Exception {
        client.queue("say \"hi\" \\");
        client.fill("say \"hi\" \\", "a", "b");
        client.get("say \"hi\" \\");
        broker.advance(Duration.ofMillis(1500));

        var lines = api().send("GET", "/metrics", null).body().lines().toList();

        assertThat(lines)
                .contains(
                        "braid_queue_oldest_age_seconds{vhost=\"/\",queue=\"say \\\"hi\\\" \\\\\"} 1.5",
                        "braid_messages_published_total{vhost=\"/\",protocol=\"amqp\"} 2",
                        "rabbitmq_queue_messages_ready 1",
                        "rabbitmq_queue_messages_unacked 1",
                        "rabbitmq_connections 1",
                        "rabbitmq_global_messages_delivered_total{protocol=\"amqp091\"} 1");
        assertThat(lines).anyMatch(line -> line.matches("braid_sync_seconds_count [1-9]\\d*"));
        assertThat(lines.stream().filter(line -> line.startsWith("# TYPE"))).doesNotHaveDuplicates();
        assertThat(lines).allMatch(line -> line.matches("# (HELP|TYPE) \\w+ .+|\\w+(\\{.+\"})? [-\\d.E]+"));
    }

    @Test
    void aScraperWithoutCredentialsSeesOnlyTheDefaultVhostAndOnlyMetrics() throws Exception {
        client.queue("open");
        api().vhost("other");
        api().put("/api/queues/other/hidden", Map.of());

        assertThat(raw("GET /metrics HTTP/1.0")).contains("queue=\"open\"").doesNotContain("hidden");
        assertThat(raw("GET /metrics?per_object=false HTTP/1.0"))
                .contains("rabbitmq_queues 1")
                .doesNotContain("open\"");
        assertThat(raw("GET /metrics HTTP/1.0", "Origin: http://elsewhere")).startsWith("HTTP/1.1 401");
        assertThat(raw("GET /api/queues HTTP/1.0")).startsWith("HTTP/1.1 401");
    }
}
