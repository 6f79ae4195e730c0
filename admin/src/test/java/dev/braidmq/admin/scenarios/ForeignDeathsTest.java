package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Http;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Redriving dead letters that were moved here from RabbitMQ, whose history is only in their headers. */
class ForeignDeathsTest extends WithApi {
    private static final Map<String, Object> DEAD = Map.of("address", "queue:dead");

    @Test
    void eachGoesToWhereItLastDiedWithoutItsHistory() throws Exception {
        client.queue("dead");
        client.queue("orders");
        var deaths = List.of(death("orders", "shop", "order.new"), death("earlier", "", "earlier"));
        var headers = Map.<String, Object>of("x-death", deaths, "x-first-death-queue", "earlier", "own", 1);
        client.publish("", "dead", withHeaders(headers), "whole");
        dead(death("orders", "x".repeat(256), "key"), "with a route that no delivery could carry");
        dead(Map.of("queue", "orders"), "without a route");

        assertThat(api().post(OWN + "/redrive/%2F", DEAD).get("moved").asInt()).isEqualTo(3);

        var back = List.of(client.get("orders"), client.get("orders"), client.get("orders"));
        assertThat(back)
                .map(one -> one.getEnvelope().getExchange() + " "
                        + one.getEnvelope().getRoutingKey())
                .containsExactly("shop order.new", " orders", " orders");
        assertThat(back.get(0).getProperties().getHeaders()).isEqualTo(Map.of("own", 1));
    }

    @Test
    void oneStaysIfItsHeaderIsOddOrNamesAQueueThatIsMissingOrNotTheUsersToWrite() throws Exception {
        client.queue("dead");
        client.queue("payments");
        api().importUser("ann", "secret", "management");
        api().permit("ann", "/", "", "^(dead|gone)$", "^dead$");
        dead(death("payments", "", "payments"), "forbidden");
        dead(death("gone", "", "gone"), "missing");
        dead("text", "odd");
        dead(Map.of("queue", 7), "odd");
        client.publish("", "dead", withHeaders(Map.of("x-death", List.of())), "odd");

        var outcome = new Http(broker.address("http"), "ann", "secret").post(OWN + "/redrive/%2F", DEAD);

        assertThat(outcome.get("skipped").toString())
                .contains(
                        "'payments' in vhost '/' is not writable for this user\":1",
                        "is missing\":1",
                        "send it to\":3");
        assertThat(List.of(client.count("dead"), client.count("payments"))).containsExactly(5L, 0L);
    }

    private void dead(Object death, String body) throws Exception {
        client.publish("", "dead", withHeaders(Map.of("x-death", List.of(death))), body);
    }

    private static Map<String, Object> death(String queue, String exchange, String key) {
        return Map.of(
                "queue", queue, "reason", "rejected", "count", 1L, "exchange", exchange, "routing-keys", List.of(key));
    }
}
