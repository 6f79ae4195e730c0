package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.broker.fixture.TestBroker;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Exchanges of each type, their bindings, and a table with each kind of value. */
record StoredRouting(TestBroker broker) implements Contents {
    @Override
    public void write(Stage stage) throws Exception {
        var client = broker.client();
        var channel = client.channel();
        var routed = stage.of("routed");
        channel.exchangeDeclare(stage.of("fanout"), "fanout", true, false, true, Map.of());
        channel.exchangeDeclare(stage.of("topic"), "topic", true);
        channel.exchangeDeclare(stage.of("headers"), "headers", true, true, Map.of());
        channel.exchangeDeclare(stage.of("hash"), "x-consistent-hash", true);
        channel.exchangeDeclare(
                stage.of("direct"), "direct", true, false, Map.of("alternate-exchange", stage.of("fanout")));
        client.boundQueue(stage.of("unrouted"), stage.of("fanout"), "");
        client.boundQueue(routed, stage.of("topic"), "order.#");
        channel.exchangeBind(stage.of("topic"), stage.of("direct"), "order.paid");
        channel.queueBind(routed, stage.of("headers"), "", everyKindOfValue());
        client.boundQueue(stage.of("light"), stage.of("hash"), "1");
        client.boundQueue(stage.of("heavy"), stage.of("hash"), "3");

        channel.queueBind(routed, stage.of("direct"), "unbound");
        channel.queueUnbind(routed, stage.of("direct"), "unbound");
        channel.exchangeDeclare(stage.of("gone"), "direct", true);
        channel.exchangeDelete(stage.of("gone"));
        channel.exchangeDeclare(stage.of("transient"), "direct", false);
    }

    @Override
    public void check(Stage stage) throws Exception {
        var client = broker.client();
        assertThat(broker.http().get("/api/exchanges/%2F?name=" + stage.of("")))
                .map(row -> Rows.text(row, "name", "type", "durable", "auto_delete", "internal"))
                .contains(
                        stage.of("direct direct true false false"),
                        stage.of("fanout fanout true false true"),
                        stage.of("topic topic true false false"),
                        stage.of("headers headers true true false"),
                        stage.of("hash x-consistent-hash true false false"));
        assertThat(client.hasExchange(stage.of("gone"))).isFalse();
        assertThat(client.hasExchange(stage.of("transient"))).isFalse();

        client.publish(stage.of("direct"), "order.paid", "through two");
        client.publish(stage.of("direct"), "unbound", "to the alternate");
        client.publish(stage.of("headers"), "", withHeaders(everyKindOfValue()), "by headers");
        for (var name : everyKindOfValue().keySet()) {
            var allButOne = everyKindOfValue();
            allButOne.remove(name);
            client.publish(stage.of("headers"), "", withHeaders(allButOne), "without " + name);
        }
        assertThat(client.drain(stage.of("routed"))).containsExactly("through two", "by headers");
        assertThat(client.drain(stage.of("unrouted"))).containsExactly("to the alternate");

        assertThat(broker.http().get("/api/exchanges/%2F/" + stage.of("hash") + "/bindings/source"))
                .map(row -> Rows.text(row, "destination", "routing_key"))
                .containsExactlyInAnyOrder(stage.of("light 1"), stage.of("heavy 3"));
    }

    private static Map<String, Object> everyKindOfValue() {
        var table = new HashMap<String, Object>(Map.of(
                "flag",
                true,
                "whole",
                -5_000_000_000L,
                "double",
                0.25,
                "decimal",
                new BigDecimal("12.50"),
                "text",
                "杭州",
                "time",
                Date.from(Instant.ofEpochSecond(1_700_000_000)),
                "list",
                List.of(1, "two"),
                "table",
                Map.of("inner", 3)));
        table.put("nothing", null);
        return table;
    }
}
