package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.compression.ZlibCompressor;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.sysflag.MessageSysFlag;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Half messages: their commit, their rollback, and asking the producer about those left open. */
class TransactionTest extends WithRocketMq {
    private final Set<String> asked = ConcurrentHashMap.newKeySet();

    @Test
    void onlyTheCommittedMessageArrives() throws Exception {
        createTopic(1);
        var producer = transactional();

        producer.sendMessageInTransaction(message("dropped"), LocalTransactionState.ROLLBACK_MESSAGE);
        var sent = producer.sendMessageInTransaction(message("kept"), LocalTransactionState.COMMIT_MESSAGE);
        // The verdicts travel one way, so only the arrival shows that they have been heard.
        var arrivals = listen();
        arrivals.await(1);
        producer.send(message("plain"));

        var got = arrivals.await(2);
        assertThat(texts(got)).containsExactly("kept", "plain");
        assertThat(got.get(0).getMsgId()).isEqualTo(sent.getMsgId());
    }

    @Test
    void producerIsAskedWithinTenSecondsAndItsAnswerCounts() throws Exception {
        createTopic(1);
        var producer = transactional();
        producer.sendMessageInTransaction(message("dropped"), LocalTransactionState.UNKNOW);
        producer.sendMessageInTransaction(message("kept"), LocalTransactionState.UNKNOW);
        var socket = connect();
        assertThat(socket.read("t")).isEmpty();

        broker.advance(ofSeconds(10));

        eventually(() -> assertThat(asked).containsExactlyInAnyOrder("t dropped", "t kept"));
        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("kept"));
    }

    @Test
    void halfMessageSurvivesARestartAndAnotherProducerOfItsGroupIsAsked() throws Exception {
        var before = connect();
        before.ok(Requests.sendHalf("open"));
        before.tell(Requests.end(before.ok(Requests.sendHalf("dropped")), false));
        before.tell(Requests.end(before.ok(Requests.sendHalf("kept")), true));
        before.sync();

        restart();
        var after = connect();
        after.ok(Requests.joinAsProducer("b"));
        broker.advance(ofSeconds(10));

        var half = messages(after.notice(RequestCode.CHECK_TRANSACTION_STATE)).get(0);
        assertThat(text(half)).isEqualTo("open");
        assertThat(texts(after.read("t"))).containsExactly("kept");
        assertThat(after.sync()).isEmpty();
    }

    @Test
    void halfMessageCanBeCommittedAfterARestart() throws Exception {
        var sent = connect().ok(Requests.sendHalf("a"));

        restart();
        var socket = connect();
        socket.tell(Requests.end(sent, true));

        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("a"));
    }

    @Test
    void onlyTheFirstOutcomeCounts() throws Exception {
        var socket = connect();
        var kept = socket.ok(Requests.sendHalf("kept"));
        var dropped = socket.ok(Requests.sendHalf("dropped"));
        var plain = socket.send("plain");

        for (var end : List.of(
                Requests.end(kept, true),
                Requests.end(kept, true),
                Requests.end(kept, false),
                Requests.end(dropped, false),
                Requests.end(dropped, true),
                Requests.end(plain, true))) {
            socket.ask(end);
        }
        restart();
        connect().ask(Requests.end(kept, true));

        assertThat(texts(connect().read("t"))).containsExactly("plain", "kept");
    }

    @Test
    void anotherGroupCannotEndATransaction() throws Exception {
        var socket = connect();
        var sent = socket.ok(Requests.sendHalf("a"));

        socket.ask(with(Requests.end(sent, false), "producerGroup", "other"));
        socket.ask(Requests.end(sent, true));

        assertThat(texts(socket.read("t"))).containsExactly("a");
    }

    @Test
    void producerThatDoesNotKnowIsAskedAgain() throws Exception {
        var socket = connect();
        socket.ok(Requests.joinAsProducer("a"));
        socket.ok(Requests.sendHalf("a"));
        broker.advance(ofSeconds(10));
        socket.notice(RequestCode.CHECK_TRANSACTION_STATE);

        broker.advance(ofSeconds(61));

        var check = socket.notice(RequestCode.CHECK_TRANSACTION_STATE);
        socket.tell(Requests.end(number(check, "commitLogOffset"), number(check, "tranStateTableOffset"), true));
        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("a"));
    }

    @Test
    void oneThatNobodyDecidesOnIsKeptAsUndeliverableAndCommittedOnlyWhenNamed() throws Exception {
        connect().ok(Requests.sendHalf("open"));
        var api = broker.http();

        broker.advance(ofHours(73));

        eventually(() -> assertThat(api.get("/api/braid/v1/undeliverables").findValuesAsText("name"))
                .containsExactly("unresolved_transaction"));
        assertThat(api.post("/api/braid/v1/redrive/%2F", Map.of("address", "undeliverable"))
                        .path("skipped")
                        .toString())
                .contains("commits it");
        assertThat(connect().read("t")).isEmpty();
        api.post("/api/braid/v1/redrive/%2F", Map.of("address", "undeliverable:unresolved_transaction"));
        assertThat(texts(connect().read("t"))).containsExactly("open");
    }

    @Test
    void aCompressedOneThatIsRedrivenToAQueueIsInflatedForItsConsumer() throws Exception {
        var body = "x".repeat(8192);
        var half = Requests.withBody(Requests.sendHalf("open"), new ZlibCompressor().compress(body.getBytes(UTF_8), 5));
        connect().ok(with(half, "f", MessageSysFlag.TRANSACTION_PREPARED_TYPE | MessageSysFlag.COMPRESSED_FLAG));
        broker.advance(ofHours(73));
        var api = broker.http();
        eventually(() -> assertThat(api.get("/api/braid/v1/undeliverables").findValues("name"))
                .hasSize(1));
        var amqp = broker.client();
        amqp.queue("look");

        api.post("/api/braid/v1/redrive/%2F", Map.of("address", "undeliverable:unresolved_transaction", "to", "look"));

        assertThat(amqp.drain("look", 1)).containsExactly(body);
    }

    @Test
    void largestHalfMessageWithTheLongestIdIsStillAskedAbout() throws Exception {
        var socket = connect();
        var half =
                Requests.send("t", new byte[16 * MIB - 64 * 1024], "TRAN_MSG", true, "UNIQ_KEY", "\"".repeat(30_000));
        socket.ok(half);

        broker.advance(ofSeconds(10));

        var check = socket.notice(RequestCode.CHECK_TRANSACTION_STATE);
        assertThat(messages(check).get(0).getBody().length).isEqualTo(half.getBody().length);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void producerIsAskedAsSoonAfterTheClockWasSet(int hours) throws Exception {
        createTopic(1);
        var producer = transactional();
        producer.sendMessageInTransaction(message("dropped"), LocalTransactionState.UNKNOW);
        broker.advance(ofSeconds(10));
        eventually(() -> assertThat(asked).contains("t dropped"));

        broker.clock().step(Duration.ofHours(hours));
        producer.sendMessageInTransaction(message("kept"), LocalTransactionState.UNKNOW);
        broker.advance(ofSeconds(10));

        eventually(() -> assertThat(asked).contains("t kept"));
    }
    /** A producer that commits "kept" when it is asked, and rolls back anything else. */
    private TransactionMQProducer transactional() throws Exception {
        var producer = new TransactionMQProducer("transactional");
        producer.setTransactionListener(new TransactionListener() {
            @Override
            public LocalTransactionState executeLocalTransaction(Message message, Object outcome) {
                return (LocalTransactionState) outcome;
            }

            @Override
            public LocalTransactionState checkLocalTransaction(MessageExt message) {
                asked.add(message.getTopic() + " " + text(message));
                return text(message).equals("kept")
                        ? LocalTransactionState.COMMIT_MESSAGE
                        : LocalTransactionState.ROLLBACK_MESSAGE;
            }
        });
        return start(producer);
    }
}
