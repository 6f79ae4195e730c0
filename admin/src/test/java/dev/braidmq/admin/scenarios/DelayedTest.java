package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.fixture.Http;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Operators count the delayed messages that wait, and look at them. */
class DelayedTest extends WithApi {
    @Test
    void theyAreCountedAndShownByTheirExchangesNameEvenIfItHasGoneAndComeBack() throws Exception {
        delay("later", 30, "third");
        client.boundQueue("q", "later", "");
        channel.queueDelete("q");
        delay("later", 1, "first");
        delay("later", 9, "second");
        delay("other", 2, "not these");

        assertThat(own("/delayed/%2F?sort=name").valueStream().map(row -> fields(row, "name", "messages", "bytes")))
                .containsExactly("exchange:later 3 16", "exchange:other 1 9");
        assertThat(api().send("GET", "/metrics", null).body())
                .contains("braid_delayed_messages{vhost=\"/\"} 4")
                .containsOnlyOnce("address=\"exchange:later\"")
                .contains("braid_destination_delayed_messages{vhost=\"/\",address=\"exchange:later\"} 3");

        var page = peek(Map.of("limit", 2));
        var first = page.at("/messages/0");
        assertThat(column(page.get("messages"), "payload")).containsExactly("first", "second");
        assertThat(first.get("due_ms").asLong() - first.get("time_ms").asLong())
                .isEqualTo(Duration.ofDays(1).toMillis());
        assertThat(bodies(Map.of("position", page.get("next").asText()))).containsExactly("third");
        assertThat(bodies(Map.of("skip", 1))).containsExactly("second", "third");
        assertThat(bodies(Map.of("text", "ir"))).containsExactly("first", "third");
        assertThat(bodies(Map.of("ids", List.of(first.get("id").asText())))).containsExactly("first");

        api().post(OWN + "/delayed/%2F/purge", Map.of("address", "exchange:later"));
        delay("later", 1, "new");
        assertThat(bodies(Map.of())).containsExactly("new");
    }

    @Test
    void aPeekNeedsTheRightToReadAndSoundTerms() throws Exception {
        delay("later", 1, "secret");
        api().vhost("hers");
        api().importUser("ann", "secret", "management");
        api().permit("ann", "hers", ".*", ".*", ".*");
        var ann = new Http(broker.address("http"), "ann", "secret");

        assertThat(ann.get(OWN + "/delayed")).isEmpty();
        api().permit("ann", "/", ".*", ".*", "^other$");
        assertThat(refusal(ann, Map.of())).startsWith("403");
        assertThat(refusal(api(), Map.of("address", "exchange:none"))).startsWith("404");
        assertThat(refusal(api(), Map.of("address", "list:l"))).contains("no delay leads to list:l");
        assertThat(refusal(api(), Map.of("position", "0:9:0:0"))).contains("is no position");
        assertThat(refusal(api(), Map.of("since", 1))).contains("not in the order of their arrival");
    }

    private void delay(String exchange, int days, String body) throws Exception {
        channel.exchangeDeclare(exchange, "x-delayed-message", true, true, Map.of("x-delayed-type", "fanout"));
        client.publish(
                exchange,
                "",
                withHeaders(Map.of("x-delay", Duration.ofDays(days).toMillis())),
                body);
    }

    private List<String> bodies(Map<String, Object> terms) throws Exception {
        return column(peek(terms).get("messages"), "payload");
    }

    private JsonNode peek(Map<String, Object> terms) throws Exception {
        return api().post(OWN + "/peek/%2F", request(terms));
    }

    private static String refusal(Http user, Map<String, Object> terms) throws Exception {
        return user.send("POST", OWN + "/peek/%2F", request(terms)).refusal();
    }

    private static Map<String, Object> request(Map<String, Object> terms) {
        var request = new HashMap<String, Object>(Map.of("address", "exchange:later", "delayed", true));
        request.putAll(terms);
        return request;
    }
}
