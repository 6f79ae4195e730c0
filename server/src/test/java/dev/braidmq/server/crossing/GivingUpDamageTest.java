package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.Logs;
import dev.braidmq.server.fixture.Flips;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.StreamEntryID;

/** On each protocol, a reader stops at a damaged message, an operator gives it up by name, and the reader goes on. */
class GivingUpDamageTest extends WithAllClients {
    private static final String MARK = "<damaged>";

    /** Too large for a page of keys, so the log has its only copy. */
    private static final String LARGE = MARK + "x".repeat(5000);

    @Test
    void amqpWithWhatOperatorsSeeAndWhoMayGiveUp() throws Exception {
        amqp().queue("orders");
        amqp().fill("orders", MARK, "after");
        broker.http().vhost("other");
        broker.http().importUser("watcher", "secret", "management");
        broker.http().permit("watcher", "other", ".*", ".*", ".*");
        damage();

        assertThat(amqp().attempt(reader -> reader.get("orders"))).startsWith("channel 541");
        String id = awaitDamage("queue 'orders' in vhost '/'");

        String line = "a message of queue 'orders' in vhost '/' is set aside";
        assertThat(broker.http().send("GET", "/health", null).body()).contains(line, "braid damage give-up " + id);
        assertThat(broker.http().get(OWN + "/status").at("/damage/0/problem").asText())
                .startsWith(line);
        assertThat(metrics()).contains("braid_damage_set_aside 1\n");
        assertThat(broker.nsqHttp().send("GET", "/ping", null).body())
                .contains(id)
                .doesNotContain("orders");
        Http watcher = broker.http("watcher", "secret");
        assertThat(watcher.get(OWN + "/damage")).isEmpty();
        assertThat(watcher.get(OWN + "/status").toString()).contains(id).doesNotContain("orders");
        assertThat(watcher.send("POST", OWN + "/damage/" + id + "/give-up", null)
                        .body())
                .contains("administrator");
        assertThat(refusal("/damage/1/give-up", Map.of())).startsWith("404");

        assertThat(Logs.of("dev.braidmq.audit", () -> assertThat(giveUp(id)).isOne()))
                .singleElement()
                .asString()
                .startsWith("damage.drop user=guest")
                .endsWith("messages=1");
        assertThat(amqp().drain("orders")).containsExactly("after");
        assertThat(metrics()).contains("braid_damage_set_aside 0\n", "reason=\"damaged\"} 1\n");
    }

    @Test
    void nsq() throws Exception {
        for (String body : List.of("before", MARK, "after")) {
            nsqPublisher().publish("t", body.getBytes(UTF_8));
        }
        damage();

        var first = nsqSubscriber("c");
        assertThat(await(first, 1)).containsExactly("before");
        assertThat(giveUp(awaitDamage("partition 0 of topic 't' in vhost '/'"))).isOne();

        var second = nsqSubscriber("c");
        eventually(() -> assertThat(await(second.isEmpty() ? first : second, 1))
                .endsWith("after")
                .doesNotContain(MARK));
    }

    @Test
    void rocketMq() throws Exception {
        createTopic(1);
        send(List.of("before", MARK, "after"));
        damage();

        var consumer = pull("g", queues("t"));
        assertThat(texts(poll(consumer, 1))).containsExactly("before");
        assertThat(giveUp(awaitDamage("partition 0 of topic 't' in vhost '/'"))).isOne();

        assertThat(texts(read(2))).containsExactly("before", "after");
    }

    @Test
    void aRedisListLosesOneChunkOfSmallItems() throws Exception {
        redis().rpush(
                        "jobs",
                        IntStream.range(0, 2000)
                                .mapToObj(n -> n == 700 ? MARK : "" + n)
                                .toArray(String[]::new));
        damage();

        assertThat(redis().lpop("jobs", 512)).hasSize(512);
        assertThatThrownBy(() -> redis().lpop("jobs")).hasMessageContaining("is damaged");
        assertThat(giveUp(awaitDamage("list 'jobs' in database 0 of vhost '/'")))
                .isEqualTo(512);

        assertThat(redis().lpop("jobs")).isEqualTo("1024");
    }

    @Test
    void aRedisStreamLosesOneEntry() throws Exception {
        for (String body : List.of("before", LARGE, "after")) {
            redis().xadd("events", StreamEntryID.NEW_ENTRY, Map.of("body", body));
        }
        damage();

        assertThatThrownBy(() -> redis().xrange("events", "-", "+")).hasMessageContaining("is damaged");
        assertThat(giveUp(awaitDamage("stream 'events' in database 0 of vhost '/'")))
                .isOne();

        assertThat(redis().xrange("events", "-", "+"))
                .map(entry -> entry.getFields().get("body"))
                .containsExactly("before", "after");
    }

    @Test
    void aRedisStringIsClearedByBeingSetAgain() throws Exception {
        redis().set("page", LARGE);
        damage();
        assertThatThrownBy(() -> redis().get("page")).hasMessageContaining("is damaged");
        awaitDamage("string 'page' in database 0 of vhost '/'");

        redis().set("page", "new");

        assertThat(broker.http().status("/health")).isEqualTo(200);
    }

    @Test
    void aPageOfRedisKeysIsListedWithTheirNames() throws Exception {
        redis().mset(IntStream.range(0, 600)
                .boxed()
                .flatMap(n -> Stream.of("job:" + n, (n == 300 ? MARK : "") + "x".repeat(500)))
                .toArray(String[]::new));
        restartAll();
        broker.stop();
        Flips.flipInPages(broker.dataDir(), MARK);

        assertThatThrownBy(() -> redis().get("job:300")).hasMessageContaining(".pgs is damaged");
        eventually(() -> assertThat(broker.http()
                        .get(OWN + "/damage")
                        .at("/0/losses/0/names")
                        .toString())
                .contains("\"job:300\""));
        var page = broker.http().get(OWN + "/damage/%2F").get(0);
        String id = page.path("id").asText();
        assertThat(page.path("kind").asText()).isEqualTo("page");
        assertThat(broker.http().send("GET", "/health", null).body())
                .contains("a page with keys 'job:", "in database 0 of vhost '/'", "braid damage give-up " + id);
        assertThat(metrics()).contains("braid_damage_set_aside 1\n");
        assertThat(redis().get("job:7")).hasSize(500);

        long dropped = giveUp(id);

        assertThat(dropped).isEqualTo(page.at("/losses/0/names").size()).isLessThan(20);
        assertThat(redis().get("job:300")).isNull();
        assertThat(redis().dbSize()).isEqualTo(600 - dropped);
    }

    private void damage() throws IOException {
        restartAll();
        broker.stop();
        Flips.flip(broker.dataDir(), MARK);
    }

    private String awaitDamage(String owner) throws IOException {
        eventually(() -> assertThat(broker.http().get(OWN + "/damage").findValuesAsText("name"))
                .containsExactly(owner));
        return broker.http().get(OWN + "/damage/%2F").at("/0/id").asText();
    }

    private long giveUp(String id) throws IOException {
        long dropped =
                post("/damage/" + id + "/give-up", Map.of()).path("dropped").asLong();
        assertThat(broker.http().status("/health")).isEqualTo(200);
        return dropped;
    }

    private String metrics() throws IOException {
        return broker.http().send("GET", "/metrics", null).body();
    }
}
