package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What links write for job libraries. The libraries' own workers run such jobs in compat/jobs. */
class JobLinkTest extends WithAllClients {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LINKS = "/links/%2F";
    private static final String WAIT = "bull:q:wait";

    @Test
    void aBullMqJobHasAnIdAHashEventsAndAMarker() throws Exception {
        redis().set("bull:q:id", "41");
        linkAs("queue:in", "list:" + WAIT, "bullmq:send");

        amqp().fill("in", "{\"to\": \"Zoë\"}", "plain");

        awaitList(WAIT, "43", "42");
        assertThat(redis().get("bull:q:id")).isEqualTo("43");
        assertThat(redis().hgetAll("bull:q:42"))
                .containsAllEntriesOf(Map.of("name", "send", "data", "{\"to\": \"Zoë\"}", "delay", "0"))
                .containsKeys("opts", "timestamp", "priority");
        assertThat(redis().hget("bull:q:43", "data")).isEqualTo("\"plain\"");
        assertThat(redis().zscore("bull:q:marker", "0")).isZero();
        assertThat(redis().xrange("bull:q:events", "-", "+"))
                .map(entry ->
                        entry.getFields().get("event") + " " + entry.getFields().get("jobId"))
                .containsExactly("added 42", "waiting 42", "added 43", "waiting 43");

        redis().hset("bull:q:meta", "opts.maxLenEvents", "10");
        amqp().fill("in", numbers(0, 200).toArray(String[]::new));
        eventually(() -> assertThat(redis().llen(WAIT)).isEqualTo(202));
        assertThat(redis().xlen("bull:q:events")).isBetween(10L, 110L);
    }

    @Test
    void aPausedOrBusyQueueWakesNoWorkerAndKeepsJobsWhereItsVersionResumesThem() throws Exception {
        linkAs("queue:in", "list:" + WAIT, "bullmq:send");

        for (var version : List.of("bullmq:5.58.0", "", "bullmq:6.9.0")) {
            redis().flushDB();
            redis().hset("bull:q:meta", Map.of("paused", "1", "version", version));
            amqp().fill("in", "1");
            awaitList(version.startsWith("bullmq:6") ? WAIT : "bull:q:paused", "1");
            assertThat(redis().exists("bull:q:marker")).isFalse();
        }

        redis().hdel("bull:q:meta", "paused");
        redis().hset("bull:q:meta", "concurrency", "1");
        redis().rename(WAIT, "bull:q:active");
        amqp().fill("in", "2");
        awaitList(WAIT, "2");
        assertThat(redis().exists("bull:q:marker")).isFalse();
    }

    @Test
    void aKeyThatIsInTheWayStallsItBeforeAnythingIsWritten() throws Exception {
        linkAs("queue:in", "list:" + WAIT, "bullmq:send");
        redis().sadd("bull:q:wait", "in the way");
        amqp().fill("in", "kept");

        var last = WAIT;
        for (var ending : List.of("meta", "id", "events", "marker", "1")) {
            redis().rename(last, "bull:q:" + ending);
            last = "bull:q:" + ending;
            var reason = ending.equals("1") ? "no free id" : "'" + last + "' is a set";
            inTime(() -> assertThat(status().path("problem").asText()).contains(reason));
            assertThat(redis().keys("*")).containsExactly(last);
        }
        redis().del(last);

        inTime(() -> assertThat(redis().hget("bull:q:1", "data")).isEqualTo("\"kept\""));
    }

    @Test
    void sidekiqAndCeleryGetJobsInTheirOwnDatabaseAfterARestartToo() throws Exception {
        linkAs("list:in", "list@2:queue:mail", "sidekiq:Mail::Job");
        linkAs("queue:in", "list@2:celery", "celery:tasks.\"send\"");
        restartAll();

        redis().rpush("in", "[1]", "x".repeat(100));
        amqp().fill("in", "{\"n\":1}");

        redis().select(2);
        eventually(() ->
                assertThat(redis().llen("queue:mail") + redis().llen("celery")).isEqualTo(3));
        var first = JSON.readTree(redis().rpop("queue:mail"));
        var second = JSON.readTree(redis().rpop("queue:mail"));
        assertThat(first.get("args")).hasToString("[[1]]");
        assertThat(second.at("/args/0").asText()).isEqualTo("x".repeat(100));
        assertThat(first.get("class").asText()).isEqualTo("Mail::Job");
        assertThat(first.get("jid").asText())
                .matches("[0-9a-f]{24}")
                .isNotEqualTo(second.get("jid").asText());
        assertThat(first.get("enqueued_at").isFloatingPointNumber()).isTrue();
        assertThat(redis().smembers("queues")).containsExactly("mail");
        var task = JSON.readTree(redis().rpop("celery"));
        assertThat(task.at("/headers/task").asText()).isEqualTo("tasks.\"send\"");
        assertThat(UUID.fromString(task.at("/headers/id").asText()).version()).isEqualTo(4);
        assertThat(JSON.readTree(task.get("body").binaryValue()).get(0)).hasToString("[{\"n\":1}]");
    }

    @Test
    void largeAndCompressedBodiesArriveWholeAndOneTooLargeStaysAtItsSource() throws Exception {
        broker.set("max-message-size", "17MiB");
        var body = noise(MIB);
        amqp().queue("in");
        amqp().channel().basicPublish("", "in", PERSISTENT, body);
        amqp().channel().basicPublish("", "in", PERSISTENT, new byte[16 * MIB + 1]);
        amqp().awaitCount("in", 2);
        restartAll();

        linkAs("queue:in", "list:" + WAIT, "bullmq:send");
        eventually(() -> assertThat(status().path("problem").asText()).contains("larger than"));
        assertThat(status().path("waiting").asInt()).isOne();
        assertThat(redis().hget("bull:q:1", "data"))
                .isEqualTo("{\"base64\":\"" + Base64.getEncoder().encodeToString(body) + "\"}");

        linkAs("topic:t", "list:" + WAIT, "bullmq:send");
        send(List.of("x".repeat(MIB)));
        awaitList(WAIT, "2", "1");
        assertThat(redis().hget("bull:q:2", "data")).isEqualTo("\"" + "x".repeat(MIB) + "\"");
    }

    @Test
    void whatNoWorkerCouldRunIsRefusedWithTheWayOut() throws Exception {
        for (var list : List.of(WAIT, "bull:q:paused", "{my:app}:q:wait", "rq:queue:default")) {
            var plain = Map.of("source", "queue:in", "destination", "list:" + list);
            assertThat(refusal(LINKS, plain))
                    .startsWith("400")
                    .contains(list.startsWith("rq") ? "RQ" : "--as bullmq:NAME", "--as item");
            var answer = broker.http().send("POST", "/api/definitions", Map.of("braid_links", List.of(plain)));
            assertThat(answer.body()).contains("--as item");
        }
        assertThat(refusalOf("list:emails", "bullmq:send")).contains("list:bull:QUEUE:wait");
        assertThat(refusalOf("list:default", "sidekiq:Job")).contains("list:queue:QUEUE");
        assertThat(refusalOf("list:" + WAIT, "celery:t")).contains("list:celery");
        assertThat(refusalOf("list:queue:default", "sidekiq:job")).contains("Ruby class");
        assertThat(refusalOf("list:celery", "celery:a\nb")).contains("printable");
        assertThat(refusalOf("list:celery", "celery:" + "t".repeat(256))).contains("255 bytes");
        assertThat(refusalOf("queue:celery", "celery:t")).contains("only to a list");
        assertThat(refusalOf("list:l", "rq:f")).contains("bullmq:NAME, sidekiq:CLASS, celery:TASK");
        assertThat(amqp().hasQueue("in")).isFalse();

        linkAs("queue:in", "list:rq:queue:default", "item");
        amqp().fill("in", "an id");
        awaitList("rq:queue:default", "an id");
    }

    @Test
    void aPlainLinkThatIsThereAlreadyHoldsItsMessagesUntilItIsGivenAFormat() throws Exception {
        amqp().channel().queueDeclare("brief", true, false, true, null);
        var copying = Map.of("source", "exchange:amq.fanout", "destination", "list:" + WAIT, "stalled", true);
        var moving = Map.of("source", "queue:brief", "destination", "list:bull:r:wait", "stalled", true);
        define(List.of(copying, moving));
        amqp().publish("amq.fanout", "", "copied");
        amqp().fill("brief", "moved");
        eventually(() -> assertThat(broker.http().get(OWN + "/links"))
                .hasSize(2)
                .allSatisfy(link -> {
                    assertThat(link.path("problem").asText()).contains("--as bullmq:NAME");
                    assertThat(link.path("waiting").asInt()).isOne();
                }));
        assertThat(exported().findValuesAsText("stalled")).containsExactly("true", "true");
        assertThat(redis().keys("*")).isEmpty();

        linkAs("exchange:amq.fanout", "list:" + WAIT, "bullmq:a");
        define(List.of(Map.of("source", "queue:brief", "destination", "list:bull:r:wait", "as", "bullmq:b")));

        inTime(() -> {
            assertThat(redis().hget("bull:q:1", "data")).isEqualTo("\"copied\"");
            assertThat(redis().hget("bull:r:1", "data")).isEqualTo("\"moved\"");
        });
        var before = exported();
        assertThat(before.findValuesAsText("as")).containsExactlyInAnyOrder("bullmq:a", "bullmq:b");
        define(before);
        assertThat(exported()).isEqualTo(before);
        restartAll();
        assertThat(exported().findValuesAsText("as")).containsExactlyInAnyOrder("bullmq:a", "bullmq:b");
    }

    @Test
    void aLinkTakesNoIdsFromAJobLibrarysListUnlessItIsToldTo() throws Exception {
        for (var list : List.of(WAIT, "bull:q:active", "rq:queue:default")) {
            assertThat(refusal(LINKS, Map.of("source", "list:" + list, "destination", "queue:out")))
                    .startsWith("400")
                    .contains("only the ids", "--as item");
        }
        assertThat(refusal(LINKS, Map.of("source", "list:" + WAIT, "destination", "list:celery", "as", "celery:t")))
                .contains("only the ids");
        assertThat(refusalOf("queue:out", "item")).contains("only to a list");

        amqp().queue("out");
        redis().rpush(WAIT, "7");
        define(List.of(Map.of("source", "list:" + WAIT, "destination", "queue:out", "stalled", true)));
        assertThat(status().path("problem").asText()).contains("only the ids");
        assertThat(redis().lrange(WAIT, 0, -1)).containsExactly("7");

        linkAs("list:" + WAIT, "queue:out", "item");
        inTime(() -> assertThat(redis().exists(WAIT)).isFalse());
        amqp().awaitCount("out", 1);
        assertThat(exported().findValuesAsText("as")).containsExactly("item");
    }

    @Test
    void itNeedsTheRightToWriteEveryKeyOfAJob() throws Exception {
        broker.http().importUser("linker", "pw", "policymaker");
        var api = broker.http("linker", "pw");
        var bullMq = Map.of("source", "queue:in", "destination", "list:" + WAIT, "as", "bullmq:send");
        var sidekiq = Map.of("source", "queue:in", "destination", "list:queue:default", "as", "sidekiq:Job");

        for (var denied : List.of("id", "meta", "events", "marker", "paused", "\\d+", "\\d{4,}")) {
            broker.http().permit("linker", "/", ".*", "^(?!bull:q:" + denied + "$)", ".*");
            assertThat(api.send("POST", OWN + LINKS, bullMq).body()).contains("write access to key 'bull:q:");
        }
        broker.http().permit("linker", "/", ".*", "^(bull:q|queue):", ".*");
        assertThat(api.send("POST", OWN + LINKS, sidekiq).body()).contains("write access to key 'queues'");
        assertThat(broker.http().get(OWN + "/links")).isEmpty();

        assertThat(api.send("POST", OWN + LINKS, bullMq).statusCode()).isEqualTo(200);
    }

    private void linkAs(String source, String destination, String format) throws IOException {
        post(LINKS, Map.of("source", source, "destination", destination, "as", format));
    }

    private String refusalOf(String destination, String format) throws IOException {
        var answer = refusal(LINKS, Map.of("source", "queue:in", "destination", destination, "as", format));
        assertThat(answer).startsWith("400");
        return answer;
    }

    private void awaitList(String list, String... items) {
        eventually(() -> assertThat(redis().lrange(list, 0, -1)).containsExactly(items));
    }

    private JsonNode status() throws IOException {
        return broker.http().get(OWN + "/links").get(0);
    }

    private JsonNode exported() throws IOException {
        return broker.http().get("/api/definitions").get("braid_links");
    }

    private void define(Object links) throws IOException {
        broker.http().post("/api/definitions", Map.of("braid_links", links));
    }
}
