package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

/** Finding a message by a key, by the id that its producer made, or by the id that the broker gave it. */
@SuppressWarnings("deprecation")
class QueryTest extends WithRocketMq {
    @Test
    void everyKeyOfAMessageWithManyFindsIt() throws Exception {
        var socket = connect();
        var keys = numbers(0, 100);
        socket.send("many", "KEYS", String.join(" ", keys));
        socket.send("few", "KEYS", "other");

        for (var key : keys) {
            assertThat(texts(messages(socket.ok(Requests.query("t", key))))).containsExactly("many");
        }
        assertThat(texts(messages(socket.ok(Requests.query("t", "other"))))).containsExactly("few");
    }

    @Test
    void eachWordOfTheKeysFindsItsMessages() throws Exception {
        createTopic(2);
        producer().send(new Message("t", "", "order1 alice", bytes("a")));
        producer().send(new Message("t", "", "order2 bob", bytes("b")));
        producer().send(new Message("t", "", "order3 alice", bytes("c")));
        producer().send(new Message("other", "", "alice", bytes("d")));

        assertThat(find("alice", 0, Long.MAX_VALUE)).containsExactlyInAnyOrder("a", "c");
        assertThat(find("order2", 0, Long.MAX_VALUE)).containsExactly("b");
        assertThatThrownBy(() -> find("nobody", 0, Long.MAX_VALUE))
                .isInstanceOfSatisfying(
                        MQClientException.class,
                        e -> assertThat(e.getResponseCode()).isEqualTo(ResponseCode.NO_MESSAGE));
    }

    @Test
    void queryKeepsToItsTimesAndItsCount() throws Exception {
        var socket = connect();
        long start = broker.clock().millis();
        for (var body : numbers(0, 5)) {
            socket.send(body, "KEYS", "k");
            broker.advance(ofSeconds(10));
        }

        assertThat(find("k", start + 10_000, start + 30_000)).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(texts(messages(socket.ok(with(Requests.query("t", "k"), "maxNum", 2)))))
                .containsExactlyInAnyOrder("3", "4");
    }

    @Test
    void keysWithOneHashAreToldApart() throws Exception {
        var socket = connect();
        socket.send("first", "KEYS", "Aa");
        socket.send("second", "KEYS", "BB BB");

        assertThat(texts(messages(socket.ok(Requests.query("t", "BB"))))).containsExactly("second");
    }

    @Test
    void bothIdsFindAMessage() throws Exception {
        createTopic(1);
        var sent = producer().send(message("find me"));

        // The client dials the address within the id.
        assertThat(MessageDecoder.decodeMessageId(sent.getOffsetMsgId()).getAddress())
                .isEqualTo(broker.address("rocketmq"));
        var lookup = producer().getDefaultMQProducerImpl();
        assertThat(text(lookup.viewMessage("t", sent.getOffsetMsgId()))).isEqualTo("find me");
        assertThat(text(lookup.queryMessageByUniqKey("t", sent.getMsgId()))).isEqualTo("find me");
    }

    @Test
    void keysAndIdsOfALongTopicSurviveARestart() throws Exception {
        var before = connect();
        var first = before.send("first", "KEYS", "first");
        for (var body : numbers(0, 5000)) {
            before.tell(Requests.send("t", bytes(body), "KEYS", "key" + body));
        }
        before.send("last", "KEYS", "last");

        restart();

        var socket = connect();
        for (var body : List.of("0", "1023", "2500", "4999")) {
            assertThat(texts(messages(socket.ok(Requests.query("t", "key" + body)))))
                    .containsExactly(body);
        }
        assertThat(messages(socket.ok(Requests.view(Requests.address(first)))))
                .map(message -> text(message) + " " + message.getQueueOffset())
                .containsExactly("first 0");
    }

    @Test
    void messageOfADeletedTopicIsNotFoundInItsSuccessor() throws Exception {
        var socket = connect();
        long address = Requests.address(socket.send("old", "KEYS", "k"));

        socket.ok(Requests.of(RequestCode.DELETE_TOPIC_IN_BROKER, "topic", "t"));
        socket.send("new");

        assertThat(socket.ask(Requests.query("t", "k")).getCode()).isEqualTo(ResponseCode.QUERY_NOT_FOUND);
        assertThat(socket.ask(Requests.view(address)).getCode()).isNotZero();
    }

    @Test
    void madeUpIdFindsNothingAndHarmsNothing() throws Exception {
        var socket = connect();
        long address = Requests.address(socket.send("a".repeat(200)));

        for (long wrong : new long[] {-1, Long.MIN_VALUE, address - 1, address + 1, address + 100, Long.MAX_VALUE}) {
            assertThat(socket.ask(Requests.view(wrong)).getCode()).isNotZero();
            assertThat(socket.ask(Requests.sendBack(wrong, -1)).getCode()).isNotZero();
            socket.ask(Requests.end(wrong, 0, true));
        }

        assertThat(socket.read("t")).hasSize(1);
    }

    private List<String> find(String key, long fromMillis, long toMillis) throws Exception {
        return texts(producer().queryMessage("t", key, 32, fromMillis, toMillis).getMessageList());
    }
}
