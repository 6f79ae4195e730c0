package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the console is told of the past, of trouble and of the wiring. */
class ConsoleSurveyTest extends WithApi {
    private static final Duration STEP = Duration.ofSeconds(5);

    @Test
    void theHistoryHoldsAnHourAndNoMore() throws Exception {
        client.queue("q");
        client.fill("q", "a", "b");
        assertThat(latest(step("/history/%2F/queue?name=q"), "ready")).isEqualTo(2);
        client.fill("q", "c");

        var history = step("/history");
        assertThat(latest(history, "ready")).isEqualTo(3);
        assertThat(figures(own("/history/%2F/queue?name=q"), "ready")).containsSubsequence(2.0, 3.0);

        broker.advance(Duration.ofHours(3));
        history = step("/history/%2F");
        assertThat(history.at("/columns/ready")).hasSize(720);
        assertThat(figures(history, "ready")).containsOnly(3.0);
        long lastMillis = history.get("start_ms").asLong() + 719 * STEP.toMillis();
        assertThat(own("/history?since=" + lastMillis).at("/columns/ready")).hasSize(1);
    }

    @Test
    void onlyTheBusiestAndTheWatchedHaveAHistory() throws Exception {
        client.channel().exchangeDeclare("all", "fanout");
        var queues = IntStream.range(0, 300).mapToObj(at -> Map.of("name", "q" + at));
        var bindings = IntStream.range(0, 300)
                .mapToObj(at -> Map.of("source", "all", "destination", "q" + at, "destination_type", "queue"));
        api().post("/api/definitions/%2F", Map.of("queues", queues.toList(), "bindings", bindings.toList()));
        client.queue("quiet");
        client.publish("all", "", "a");
        client.fill("q7", Collections.nCopies(50, "b"));

        assertThat(latest(step("/history"), "ready")).isEqualTo(350);
        assertThat(figures(own("/history/%2F/queue?name=quiet"), "ready")).isEmpty();
        assertThat(latest(own("/history/%2F/queue?name=q7"), "ready")).isEqualTo(51);
        assertThat(latest(step("/history/%2F/queue?name=quiet"), "ready")).isZero();

        var map = own("/flow/%2F?limit=10");
        assertThat(column(map.get("nodes"), "id")).hasSize(10).contains("exchange:all", "queue:q7");
        assertThat(map.get("left_out").asInt()).isEqualTo(292);
        assertThat(fields(map.at("/nodes/0"), "id", "hidden")).isEqualTo("exchange:all 291");
        assertThat(column(own("/flow/%2F?name=Q299").get("nodes"), "id")).containsExactly("exchange:all", "queue:q299");
        var attention = own("/attention");
        assertThat(attention.at("/counts/no_consumers").asInt()).isEqualTo(300);
        assertThat(column(attention.get("items"), "name")).hasSize(20).startsWith("q7");
    }

    @Test
    void eachTroubleIsNamedAndWhatIsByDesignIsNot() throws Exception {
        client.queue("dead");
        client.queue("work", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        client.queue(
                "retry",
                Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "work", "x-message-ttl", 600_000));
        for (var queue : List.of("held", "paused", "empty")) {
            client.queue(queue);
        }
        for (var queue : List.of("work", "retry", "held", "paused")) {
            client.fill(queue, "a", "b");
        }
        client.reject(client.get("work"));
        client.consume("held", 1, Map.of());
        act("/queues/%2F/paused/pause");
        assertThat(concerns(step("/attention")))
                .containsExactly("work no_consumers", "dead dead_letters", "paused paused");

        broker.advance(Duration.ofSeconds(70));
        assertThat(concerns(step("/attention"))).startsWith("held stuck").hasSize(4);
        assertThat(concerns(own("/attention/%2F?id=queue:dead"))).containsExactly("dead dead_letters");
    }

    @Test
    void aGrowingBacklogHasItsTimeToDrain() throws Exception {
        client.queue("q");
        client.fill("q", Collections.nCopies(100, "a"));
        client.consume("q", 1, Map.of());
        step("/attention");
        client.fill("q", Collections.nCopies(60, "a"));
        for (int finished = 0; finished < 10; finished++) {
            client.ack(client.get("q"));
        }
        client.sync();

        // Ten were finished in the second of two steps, which is one a second.
        assertThat(fields(step("/attention").at("/items/0"), "reason", "backlog", "growth_rate", "drain_ms"))
                .isEqualTo("growing 150 10.0 150000");
    }

    @Test
    void aDryRunGoesWhereAMessageDoesAndCountsNothing() throws Exception {
        var channel = client.channel();
        channel.exchangeDeclare("rest", "fanout");
        channel.exchangeDeclare("inner", "headers");
        channel.exchangeDeclare("front", "topic", false, false, Map.of("alternate-exchange", "rest"));
        channel.exchangeBind("inner", "front", "a.#");
        channel.exchangeBind("front", "inner", "");
        client.boundQueue("exact", "front", "a.b");
        client.boundQueue("unrouted", "rest", "");
        client.queue("red");
        channel.queueBind("red", "inner", "", Map.of("colour", "red"));
        client.queue("linked");
        api().post(OWN + "/links/%2F", Map.of("source", "exchange:front", "destination", "queue:linked", "key", "*.b"));

        assertThat(reached("front", "a.b", "blue")).containsExactlyInAnyOrder("exact", "linked");
        assertThat(reached("front", "a.c", "red")).containsExactly("red");
        assertThat(reached("front", "z", "red")).containsExactly("unrouted");
        assertThat(reached("", "red", "")).containsExactly("red");
        assertThat(reached("", "nowhere", "")).isEmpty();
        assertThat(api().get("/api/exchanges/%2F/front")
                        .at("/message_stats/publish_in")
                        .asInt())
                .isZero();

        client.publish("front", "a.b", "m");
        client.awaitCount("linked", 1);
        assertThat(column(own("/queues?sort=name"), "backlog")).containsExactly("0", "1", "1", "0", "0");
        assertThat(own("/flow/%2F?focus=queue:linked").get("edges").valueStream())
                .map(edge -> fields(edge, "from", "via", "to"))
                .contains("exchange:front link queue:linked")
                .noneMatch(edge -> edge.contains("amq.link") || edge.contains("exact"));
    }

    @Test
    void aUserSeesNothingOfAnotherVhost() throws Exception {
        client.queue("secret");
        client.fill("secret", "a");
        api().vhost("own");
        api().importUser("ann", "pass", "management");
        api().permit("ann", "own", ".*", ".*", ".*");
        assertThat(latest(step("/history"), "ready")).isEqualTo(1);

        var ann = broker.http("ann", "pass");
        assertThat(figures(ann.get(OWN + "/history"), "ready")).isEmpty();
        assertThat(ann.get(OWN + "/attention").get("items")).isEmpty();
        assertThat(column(ann.get(OWN + "/session").get("vhosts"), "name")).containsExactly("own");
        assertThat(List.of(
                        "/history/%2F",
                        "/history/%2F/queue?name=secret",
                        "/attention/%2F",
                        "/flow/%2F",
                        "/status/%2F",
                        "/consumers/%2F?address=queue:secret"))
                .allSatisfy(path -> assertThat(ann.status(OWN + path)).isEqualTo(403));
        assertThat(ann.send("POST", OWN + "/flow/%2F/trace", Map.of("exchange", ""))
                        .statusCode())
                .isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void theHistoryAndTheRatesGoOnWhenTheClockIsSet(int hours) throws Exception {
        client.queue("q");
        client.fill("q", "a", "b");
        long startMillis = step("/history").get("start_ms").asLong();
        client.fill("q", "c", "d", "e", "f", "g");

        broker.clock().step(Duration.ofHours(hours));
        var history = step("/history");

        assertThat(figures(history, "ready")).containsSubsequence(2.0, 7.0);
        assertThat(latest(history, "amqp_published")).isEqualTo(1);
        assertThat(history.get("start_ms").asLong()).isEqualTo(startMillis + 3_600_000L * hours);
        assertThat(own("/status").get("uptime_ms").asLong()).isEqualTo(2 * STEP.toMillis());
    }
    /** Lets a step pass, so that asking takes a sample. */
    private JsonNode step(String path) throws IOException {
        broker.advance(STEP);
        return own(path);
    }

    private List<String> reached(String exchange, String key, String colour) throws IOException {
        var message = Map.of(
                "exchange", exchange, "routing_key", key, "properties", Map.of("headers", Map.of("colour", colour)));
        return api().post(OWN + "/flow/%2F/trace", message)
                .get("hops")
                .valueStream()
                .filter(hop -> hop.get("kind").asText().equals("queue"))
                .map(hop -> hop.get("name").asText())
                .toList();
    }

    private static List<String> concerns(JsonNode attention) {
        return attention
                .get("items")
                .valueStream()
                .map(item -> fields(item, "name", "reason"))
                .toList();
    }

    private static List<Double> figures(JsonNode history, String column) {
        return history.at("/columns/" + column)
                .valueStream()
                .filter(JsonNode::isNumber)
                .map(JsonNode::asDouble)
                .toList();
    }

    private static double latest(JsonNode history, String column) {
        var figures = figures(history, column);
        return figures.get(figures.size() - 1);
    }
}
