package dev.braidmq.server.crossing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braidmq.broker.fixture.Client;
import dev.braidmq.rocketmq.scenarios.RemotingSocket;
import dev.braidmq.rocketmq.scenarios.Requests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What each protocol's client is told once a leak of queues has filled the memory budget, and what it can still do. */
class FullBudgetTest extends WithAllClients {
    private static final String REASON =
            "memory budget of 512 KiB is used up, mostly by queues; delete what is not needed, or raise --memory-budget";

    private Throwable refusal;

    FullBudgetTest() {
        broker.set("memory-budget", "512KiB");
    }

    @BeforeEach
    void leakQueues() throws Exception {
        amqp().queue("q");
        broker.nsqHttp().post("/topic/create?topic=t", null);
        redis().rpush("jobs", "first");
        var channel = broker.client().channel();
        refusal = firstFailureOf(() -> channel.queueDeclare("", true, false, false, Map.of("note", "x".repeat(1000))));
        // The sessions that the tests open are not to make the difference.
        var other = broker.client().channel();
        firstFailureOf(() -> other.queueDeclare("", true, false, false, Map.of()));
    }

    @Test
    void amqpLosesOnlyItsChannelAndGoesOnWithWhatExists() throws Exception {
        assertThat(refusal)
                .cause()
                .hasMessageContainingAll("channel error", "reply-code=406", "no memory for another queue", REASON);

        Client newcomer = broker.client();
        newcomer.queue("q");
        newcomer.fill("q", "a");
        assertThat(newcomer.get("q").getBody()).asString().isEqualTo("a");
        newcomer.channel().basicConsume("q", (tag, delivery) -> {}, tag -> {});
        newcomer.channel().queueDelete("q");
    }

    @Test
    void aConnectionThatLeaksConsumersOrChannelsIsRefusedAlone() throws Exception {
        Client consumers = broker.client();
        Client channels = broker.client();

        assertThat(firstFailureOf(() -> consumers.channel().basicConsume("q", (tag, delivery) -> {}, tag -> {})))
                .cause()
                .hasMessageContainingAll("reply-code=406", "no memory for another consumer: this connection holds");
        assertThat(firstFailureOf(() -> channels.connection().createChannel()))
                .cause()
                .hasMessageContainingAll("reply-code=506", "no memory for another channel");
        broker.client().channel().basicConsume("q", (tag, delivery) -> {}, tag -> {});
    }

    @Test
    void nsqIsRefusedNewTopicsAndChannels() throws Exception {
        var created = broker.nsqHttp().send("POST", "/pub?topic=new", new byte[] {1});

        assertThat(created.statusCode()).isEqualTo(507);
        assertThat(created.body()).contains("OUT_OF_MEMORY", REASON);
        assertThat(nsqAnswerTo("SUB t new\n")).contains("E_INVALID", "no memory for another channel", REASON);
        assertThat(nsqAnswerTo("PUB new\n\0\0\0\1x")).contains("E_INVALID", "no memory for another topic", REASON);
        assertThat(broker.nsqHttp().send("POST", "/pub?topic=t", new byte[] {1}).body())
                .isEqualTo("OK");
    }

    @Test
    void rocketMqIsRefusedNewTopicsAndGroups() throws Exception {
        try (var socket = new RemotingSocket(SocketFactory.getDefault(), broker.address("rocketmq"))) {
            assertThat(socket.ask(Requests.createTopic("new", 4)).getRemark())
                    .contains("no memory for another topic", REASON);
            assertThat(socket.ask(Requests.joinAsConsumer("client", "*")).getRemark())
                    .contains("no memory for another group", REASON);
            socket.ok(Requests.send("t", new byte[] {1}));
        }
    }

    @Test
    void redisGoesOnWithASmallerCache() throws Exception {
        assertThat(redis().rpush("jobs", "second")).isEqualTo(2);

        var pipeline = redis().pipelined();
        for (int i = 0; i < 2000; i++) {
            pipeline.set("key" + i, "value" + i);
        }
        pipeline.sync();

        assertThat(redis().dbSize()).isEqualTo(2001);
        assertThat(redis().get("key0")).isEqualTo("value0");
        assertThat(redis().lpop("jobs")).isEqualTo("first");
    }

    @Test
    void theApiRefusesAnImportAsAWholeAndTakesAPolicyThatCleansUp() throws Exception {
        var http = broker.http();
        assertThat(http.send("PUT", "/api/queues/%2F/new", Map.of()).refusal())
                .startsWith("507")
                .contains(REASON);

        var definitions = Map.of(
                "users",
                List.of(Map.of("name", "new", "password_hash", "", "tags", "")),
                "queues",
                List.of(Map.of("vhost", "/", "name", "new", "durable", true)));
        assertThat(http.send("POST", "/api/definitions", definitions).refusal())
                .startsWith("507")
                .contains("no memory for these definitions");
        assertThat(http.status("/api/users/new")).isEqualTo(404);

        http.policy("^amq", Map.of("expires", 100));
        inTime(() -> assertThat(http.status("/health")).isEqualTo(200));
        http.post("/api/definitions", definitions);
    }

    @Test
    void operatorsSeeItAlsoAfterARestart() throws Exception {
        restartAll();
        var http = broker.http();
        broker.client();
        broker.client();
        broker.client();

        assertThat(http.send("GET", "/health", null).body()).contains("unhealthy", REASON);
        assertThat(http.status("/health/ready")).isEqualTo(200);
        var budget = http.get(OWN + "/status").at("/memory/budget");
        assertThat(budget.path("largest").asText()).isEqualTo("queues");
        assertThat(http.send("GET", "/metrics", null).body())
                .contains(
                        "braid_memory_limit_bytes 491520",
                        "rabbitmq_alarms_memory_used_watermark 1",
                        "braid_memory_used_bytes{kind=\"queues\"} " + budget.at("/by_kind/queues"));
    }

    private static Throwable firstFailureOf(ThrowingCallable step) {
        return Stream.generate(() -> catchThrowable(step))
                .limit(5000)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }
}
