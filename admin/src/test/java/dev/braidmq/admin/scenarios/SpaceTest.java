package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Operators see what holds the disk space, and can free it. */
class SpaceTest extends WithApi {
    private static final BasicProperties IN_A_MONTH = new BasicProperties.Builder()
            .headers(Map.of("x-delay", 30 * 86_400_000L))
            .build();

    @Test
    void theLargestHoldersAreNamedWithTheirKindAlsoAfterARestart() throws Exception {
        client.queue("q");
        client.fill("q", "x".repeat(40_000));
        api().put(OWN + "/topics/%2F/t", Map.of());
        publish("topics/%2F/t", "x".repeat(30_000));
        for (int i = 0; i < 5; i++) {
            publish("lists/%2F/l", "x".repeat(100_000));
        }
        delay("later", false, 20_000);

        for (int life = 0; life < 2; life++) {
            var space = own("/space");
            assertThat(space.get("largest")
                            .valueStream()
                            .map(row -> row.get("kind").asText() + " "
                                    + row.get("name").asText() + " " + row.get("count") + " "
                                    + row.get("bytes").asLong() / 10_000))
                    .containsExactly(
                            "list list:l 5 50", "queue queue:q 1 4", "topic topic:t 1 3", "delayed exchange:later 1 2");
            assertThat(space.get("files")
                            .valueStream()
                            .mapToLong(JsonNode::asLong)
                            .sum())
                    .isEqualTo(space.get("used_bytes").asLong());
            assertThat(api().send("GET", "/metrics", null).body())
                    .contains(
                            "braid_disk_held_bytes{vhost=\"/\",kind=\"delayed\"} 20040",
                            "braid_disk_files_bytes{part=\"spares\"}");
            broker.restart();
        }
    }

    @Test
    void aVeryLongKeyIsShortened() throws Exception {
        publish("lists/%2F/" + "k".repeat(1000), "x");

        assertThat(column(own("/space").get("largest"), "name")).containsExactly("list:" + "k".repeat(255) + "...");
    }

    @Test
    void theDelaysOfAnExchangeThatWentByItselfAreShownAndCanBePurged() throws Exception {
        delay("gone", true, 1000);
        client.boundQueue("q", "gone", "");
        client.channel().queueDelete("q");
        assertThat(client.hasExchange("gone")).isFalse();
        assertThat(column(own("/space").get("largest"), "name")).containsExactly("exchange:gone");

        var purged = api().post(OWN + "/delayed/%2F/purge", Map.of("address", "exchange:gone"));

        assertThat(purged.get("purged").asLong()).isEqualTo(1);
        assertThat(own("/space").get("largest")).isEmpty();
        assertThat(api().send("POST", OWN + "/delayed/%2F/purge", Map.of("address", "exchange:gone"))
                        .json()
                        .toString())
                .contains("no exchange 'gone'");
    }

    @Test
    void aPurgedExchangeKeepsLaterDelaysOverARestart() throws Exception {
        delay("later", false, 1000);
        api().post(OWN + "/delayed/%2F/purge", Map.of("address", "exchange:later"));
        delay("later", false, 2000);

        broker.restart();

        assertThat(own("/space").at("/kinds/delayed").asLong()).isEqualTo(2040);
    }

    private void delay(String exchange, boolean autoDelete, int bodyBytes) throws Exception {
        client.channel()
                .exchangeDeclare(exchange, "x-delayed-message", true, autoDelete, Map.of("x-delayed-type", "fanout"));
        client.publish(exchange, "", IN_A_MONTH, new byte[bodyBytes]);
        client.sync();
    }
}
