package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.broker.fixture.TestBroker;
import java.io.IOException;
import java.util.Map;

/** A link that has carried a message, and one that is stalled with a message waiting. */
record StoredLinks(TestBroker broker) implements Contents {
    private static final String LINKS = "/api/braid/v1/links/%2F";

    @Override
    public void write(Stage stage) throws Exception {
        var client = broker.client();
        try (var redis = StoredKeys.connect(broker.address("redis"))) {
            link("list:" + stage.of("outbox"), "queue:" + stage.of("inbox"), "mail");
            redis.lpush(stage.of("outbox"), "carried");
            client.awaitCount(stage.of("inbox"), 1);

            link("exchange:amq.topic", "list:" + stage.of("blocked"), stage.of("link.#"));
            redis.set(stage.of("blocked"), "not a list");
            client.publish("amq.topic", stage.of("link.a"), "waiting");

            broker.http().delete(LINKS + "/" + link("list:" + stage.of("gone"), "queue:" + stage.of("inbox"), ""));
        }
    }

    @Override
    public void check(Stage stage) throws Exception {
        assertThat(broker.http().get(LINKS))
                .map(row -> Rows.text(row, "source", "destination", "key", "old_end", "waiting"))
                .filteredOn(row -> row.contains(stage.of("")))
                .containsExactlyInAnyOrder(
                        "list:" + stage.of("outbox") + " queue:" + stage.of("inbox") + " mail right 0",
                        "exchange:amq.topic list:" + stage.of("blocked") + " " + stage.of("link.#") + " right 1");
        var client = broker.client();
        try (var redis = StoredKeys.connect(broker.address("redis"))) {
            redis.lpush(stage.of("outbox"), "second", "third");
            assertThat(client.drain(stage.of("inbox"), 3)).containsExactly("carried", "second", "third");
            client.publish("amq.topic", stage.of("link.b"), "new");
            redis.del(stage.of("blocked"));
        }
    }

    /** A stalled link looks again only after a time. */
    @Override
    public void checkWhenDue(Stage stage) {
        try (var redis = StoredKeys.connect(broker.address("redis"))) {
            eventually(
                    () -> assertThat(redis.lrange(stage.of("blocked"), 0, -1)).containsExactly("new", "waiting"));
        }
    }

    private long link(String source, String destination, String key) throws IOException {
        return broker.http()
                .post(LINKS, Map.of("source", source, "destination", destination, "key", key, "old_end", "right"))
                .required("id")
                .asLong();
    }
}
