package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The answers to a pull, and pulls that wait. */
class PullTest extends WithRocketMq {
    private RemotingSocket sender;
    private RemotingSocket puller;

    @BeforeEach
    void makeTopic() throws Exception {
        sender = connect();
        puller = connect();
        sender.ok(Requests.createTopic("t", 1));
    }

    @Test
    void waitingPullWakesOnArrival() throws Exception {
        var pull = puller.post(Requests.longPull(0, "*"));
        assertThat(puller.isAnswered(pull)).isFalse();

        sender.send("a");

        var answer = puller.answer(pull);
        assertThat(texts(messages(answer))).containsExactly("a");
        assertThat(number(answer, "nextBeginOffset")).isOne();
    }

    @Test
    void sendThatRacesWithAStartingPullWakesIt() throws Exception {
        for (int i = 0; i < 200; i++) {
            sender.tell(Requests.send("t", bytes("m" + i)));

            assertThat(texts(messages(puller.ask(Requests.longPull(i, "*"))))).containsExactly("m" + i);
        }
    }

    @Test
    void waitingPullEndsEmptyAtItsTime() throws Exception {
        var answer = puller.ask(with(Requests.longPull(0, "*"), "suspendTimeoutMillis", 50));

        assertThat(answer.getCode()).isEqualTo(ResponseCode.PULL_NOT_FOUND);
        assertThat(number(answer, "nextBeginOffset")).isZero();
    }

    @Test
    void waitingPullIsAnsweredWhenItsTopicIsDeleted() throws Exception {
        var pull = puller.post(Requests.longPull(0, "*"));
        puller.sync();

        sender.ok(Requests.of(RequestCode.DELETE_TOPIC_IN_BROKER, "topic", "t"));

        assertThat(puller.answer(pull).getCode()).isNotZero();
    }

    @Test
    void brokerItselfLeavesOutOtherTagsAndReachesAMatchBehindThousands() throws Exception {
        for (int i = 0; i < 5000; i++) {
            sender.tell(Requests.send("t", bytes("other"), "TAGS", "green"));
        }
        sender.send("wanted", "TAGS", "red");
        restart();
        var socket = connect();

        for (var filter : Map.of("TAG", "red", "SQL92", "TAGS = 'red'").entrySet()) {
            long offset = 0;
            var found = new ArrayList<MessageExt>();
            while (offset < 5001) {
                var answer = socket.ask(
                        with(Requests.longPull(offset, filter.getValue()), "expressionType", filter.getKey()));
                assertThat(answer.getCode()).isIn(ResponseCode.SUCCESS, ResponseCode.PULL_RETRY_IMMEDIATELY);
                assertThat(number(answer, "nextBeginOffset")).isGreaterThan(offset);
                offset = number(answer, "nextBeginOffset");
                found.addAll(messages(answer));
            }
            assertThat(texts(found)).containsExactly("wanted");
        }
    }

    @Test
    void pullKeepsToItsCountAndItsBytesButAlwaysBringsOneMessage() throws Exception {
        for (int i = 0; i < 10; i++) {
            sender.send("x".repeat(1000));
        }

        var three = puller.ok(with(Requests.pull("t", 2, "*"), "maxMsgNums", 3));

        assertThat(messages(three)).map(MessageExt::getQueueOffset).containsExactly(2L, 3L, 4L);
        assertThat(three.getExtFields())
                .containsAllEntriesOf(Map.of("nextBeginOffset", "5", "minOffset", "0", "maxOffset", "10"));
        assertThat(messages(puller.ok(with(Requests.pull("t", 0, "*"), "maxMsgBytes", 1))))
                .hasSize(1);
    }

    @Test
    void pullFromOutsideTheQueueIsToldWhereToGoOn() throws Exception {
        sender.send("a");

        var beyond = puller.ask(Requests.pull("t", 7, "*"));
        var before = puller.ask(Requests.pull("t", -7, "*"));

        assertThat(List.of(beyond.getCode(), before.getCode())).containsOnly(ResponseCode.PULL_OFFSET_MOVED);
        assertThat(number(beyond, "nextBeginOffset")).isZero();
        assertThat(number(before, "nextBeginOffset")).isZero();
        assertThat(puller.ask(Requests.pull("absent", 0, "*")).getCode()).isEqualTo(ResponseCode.TOPIC_NOT_EXIST);
    }

    @Test
    void consumerOfATopicThatWasDeletedAndMadeAgainMissesNothing() throws Exception {
        for (var body : numbers(0, 5)) {
            sender.send(body);
        }
        puller.ok(Requests.joinAsConsumer("a", "*"));
        puller.ok(Requests.commit(5));
        sender.ok(Requests.of(RequestCode.DELETE_TOPIC_IN_BROKER, "topic", "t"));
        sender.send("new");

        puller.tell(Requests.commit(5));
        var moved = puller.ask(with(Requests.pull("t", 5, "*"), "sysFlag", 5, "commitOffset", 5));

        assertThat(moved.getCode()).isEqualTo(ResponseCode.PULL_OFFSET_MOVED);
        assertThat(number(moved, "nextBeginOffset")).isZero();
        assertThat(lags()).containsExactly(1L);
    }

    @Test
    void pullWithoutAnExpressionUsesTheHeartbeatsAndLosesNothingIfThatIsStale() throws Exception {
        sender.send("other", "TAGS", "green");
        sender.send("wanted", "TAGS", "red");
        puller.ok(Requests.joinAsConsumer("a", "red"));

        var current = puller.ok(with(Requests.pull("t", 0, ""), "sysFlag", 0));
        var newer = puller.ok(with(Requests.pull("t", 0, ""), "sysFlag", 0, "subVersion", Long.MAX_VALUE));

        assertThat(texts(messages(current))).containsExactly("wanted");
        assertThat(texts(messages(newer))).containsExactly("other", "wanted");
    }

    @Test
    void offsetsCommittedAloneOrWithAPullSurviveARestart() throws Exception {
        for (var body : numbers(0, 5)) {
            sender.send(body);
        }
        puller.tell(Requests.commit(2));
        puller.ok(with(Requests.pull("t", 4, "*"), "consumerGroup", "h", "sysFlag", 5, "commitOffset", 3));

        restart();

        var socket = connect();
        assertThat(number(socket.ok(Requests.ofQueue(RequestCode.QUERY_CONSUMER_OFFSET)), "offset"))
                .isEqualTo(2);
        assertThat(number(
                        socket.ok(with(Requests.ofQueue(RequestCode.QUERY_CONSUMER_OFFSET), "consumerGroup", "h")),
                        "offset"))
                .isEqualTo(3);
        assertThat(listen().bodies(3)).containsExactly("2", "3", "4");
    }
}
