package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static java.time.Duration.ofMinutes;
import static org.apache.rocketmq.common.message.MessageConst.PROPERTY_POP_CK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.consumer.AckCallback;
import org.apache.rocketmq.client.consumer.AckResult;
import org.apache.rocketmq.client.consumer.AckStatus;
import org.apache.rocketmq.client.consumer.PopCallback;
import org.apache.rocketmq.client.consumer.PopResult;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageRequestMode;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.header.AckMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.ChangeInvisibleTimeRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.ExtraInfoUtil;
import org.apache.rocketmq.remoting.protocol.header.PopMessageRequestHeader;
import org.junit.jupiter.api.Test;

/** Popping, receipts, and consumers whose queues the broker assigns. */
class PopTest extends WithRocketMq {
    private static final long HOUR_MILLIS = 3_600_000;

    /** What the client's asynchronous calls end with. */
    private static final class Answer implements PopCallback, AckCallback {
        final CompletableFuture<PopResult> popped = new CompletableFuture<>();
        final CompletableFuture<AckResult> acknowledged = new CompletableFuture<>();

        @Override
        public void onSuccess(PopResult result) {
            popped.complete(result);
        }

        @Override
        public void onSuccess(AckResult result) {
            acknowledged.complete(result);
        }

        @Override
        public void onException(Throwable cause) {
            popped.completeExceptionally(cause);
            acknowledged.completeExceptionally(cause);
        }

        AckResult acknowledgement() throws Exception {
            return acknowledged.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    @Test
    void consumerThatAsksTheBrokerPullsAndThenPops() throws Exception {
        createTopic(2);
        send(List.of("a", "b"));
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setClientRebalance(false);
        consumer.start();
        assertThat(arrivals.await(2)).allMatch(message -> message.getProperty(PROPERTY_POP_CK) == null);
        awaitNoLag(consumer);

        admin().setMessageRequestMode(address(), "t", "g", MessageRequestMode.POP, 0, PATIENCE_MILLIS);
        eventually(() -> assertThat(owned(consumer, "t")).isEmpty());
        send(List.of("c", "d"));

        assertThat(arrivals.bodies(4)).containsExactlyInAnyOrder("a", "b", "c", "d");
        assertThat(arrivals.await(4).get(3).getProperties()).containsKey(PROPERTY_POP_CK);
        eventually(() -> assertThat(lags()).containsOnly(0L));
    }

    @Test
    void receiptsAcknowledgeAndChangeInvisibility() throws Exception {
        createTopic(1);
        send(List.of("one", "batch", "changed", "batch too"));
        var popped = awaitPop(false);
        assertThat(texts(popped)).containsExactly("one", "batch", "changed", "batch too");
        assertThat(pop(false)).isEmpty();

        assertThat(acknowledge(receipt(popped.get(0)))).isEqualTo(AckStatus.OK);
        var batch = new Answer();
        var receipts = List.of(receipt(popped.get(1)), receipt(popped.get(3)));
        admin().batchAckMessageAsync(address(), PATIENCE_MILLIS, batch, "t", "g", receipts);
        assertThat(batch.acknowledgement().getStatus()).isEqualTo(AckStatus.OK);
        change(receipt(popped.get(2)), 0);

        var again = awaitPop(false);
        assertThat(texts(again)).containsExactly("changed");
        assertThat(again.get(0).getReconsumeTimes()).isEqualTo(1);
        assertThat(acknowledge(receipt(popped.get(2)))).isEqualTo(AckStatus.NO_EXIST);
        assertThat(acknowledge(change(receipt(again.get(0)), HOUR_MILLIS))).isEqualTo(AckStatus.OK);
        assertThat(lags()).containsExactly(0L);
    }

    @Test
    void messageIsADeadLetterOfItsTopicBeforeADefaultConsumerWouldDiscardIt() throws Exception {
        var socket = connect();
        socket.send("poison", "RETRY_TOPIC", "elsewhere");
        for (int retries = 0; retries < 16; retries++) {
            var popped = awaitPop(false).get(0);
            assertThat(popped.getReconsumeTimes()).isEqualTo(retries);
            change(receipt(popped), 0);
        }

        var deadLetters = Requests.with(Requests.pull("%DLQ%g", 0, "*"), "consumerGroup", "TOOLS_CONSUMER");
        eventually(() -> {
            assertThat(pop(false)).isEmpty();
            assertThat(lags()).containsOnly(0L);
        });
        assertThat(messages(socket.ok(deadLetters)))
                .extracting(message -> message.getProperty("RETRY_TOPIC"))
                .containsExactly("t");
    }

    @Test
    void orderlyPopWaitsForTheAcknowledgement() throws Exception {
        createTopic(1);
        send(List.of("first"));
        var first = receipt(awaitPop(true).get(0));
        send(List.of("second"));

        assertThat(ExtraInfoUtil.isOrder(ExtraInfoUtil.split(first))).isTrue();
        assertThat(pop(true)).isEmpty();
        acknowledge(first);
        assertThat(texts(awaitPop(true))).containsExactly("second");
    }

    @Test
    void retryLeftByAPullConsumerIsPoppedAndAcknowledged() throws Exception {
        var socket = connect();
        socket.ok(Requests.sendBack(Requests.address(socket.send("failed")), 1));
        socket.ok(Requests.commit(1));
        var retries = Requests.with(Requests.pull("%RETRY%g", 0, "*"), "consumerGroup", "TOOLS_CONSUMER");
        broker.advance(ofMinutes(1));
        eventually(() -> assertThat(messages(socket.ask(retries))).hasSize(1));

        var retry = awaitPop(false).get(0);
        assertThat(text(retry)).isEqualTo("failed");
        assertThat(retry.getReconsumeTimes()).isEqualTo(1);
        assertThat(acknowledge(change(receipt(retry), HOUR_MILLIS))).isEqualTo(AckStatus.OK);
    }

    @Test
    void longPollWaitsForAMatchOrUntilTheClientHangsUp() throws Exception {
        var socket = connect();
        socket.ok(Requests.createTopic("t", 1));
        var poll = socket.post(longPop("exp", "red"));
        socket.send("green", "TAGS", "green");
        assertThat(socket.isAnswered(poll)).isFalse();
        socket.send("red", "TAGS", "red");
        assertThat(texts(messages(socket.answer(poll)))).containsExactly("red");

        poll = socket.post(longPop());
        socket.hangUp();
        assertThat(socket.answer(poll).getCode()).isEqualTo(ResponseCode.POLLING_TIMEOUT);
    }

    @Test
    void badRequestsAreRefusedWithAReason() throws Exception {
        var socket = connect();
        socket.send("x");
        var ack = Requests.of(RequestCode.ACK_MESSAGE, "consumerGroup", "g", "topic", "t", "queueId", 0, "offset", 0);

        assertThat(socket.ask(longPop("topic", "missing")).getCode()).isEqualTo(ResponseCode.TOPIC_NOT_EXIST);
        assertThat(socket.ask(longPop("expType", "SQL92", "exp", "a >")).getCode())
                .isEqualTo(ResponseCode.SUBSCRIPTION_PARSE_FAILED);
        assertThat(socket.ask(longPop("invisibleTime", -1)).getCode()).isEqualTo(ResponseCode.SYSTEM_ERROR);
        assertThat(socket.ask(Requests.with(ack, "extraInfo", "0 1")).getRemark())
                .contains("extraInfo");
        assertThat(texts(messages(socket.ok(longPop())))).containsExactly("x");
    }

    @Test
    void recalledTimerMessageNeverArrives() throws Exception {
        createTopic(1);
        var recalled = message("recalled");
        var kept = message("kept");
        recalled.setDelayTimeSec(600);
        kept.setDelayTimeSec(601);
        var sent = producer().send(recalled);
        var late = producer().send(kept).getRecallHandle();

        assertThat(producer().recallMessage("t", sent.getRecallHandle())).isEqualTo(sent.getMsgId());
        broker.advance(ofMinutes(11));
        var socket = connect();
        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("kept"));
        var recall = Requests.of(RequestCode.RECALL_MESSAGE, "topic", "t", "recallHandle", late);
        assertThat(socket.ask(recall).getRemark()).contains("come due");
    }

    private static RemotingCommand longPop(Object... fields) {
        var pop = Requests.of(RequestCode.POP_MESSAGE, "consumerGroup", "g", "topic", "t", "queueId", -1);
        Requests.with(pop, "maxMsgNums", 32, "invisibleTime", HOUR_MILLIS, "pollTime", 60_000, "initMode", 0);
        return Requests.with(pop, fields);
    }

    private List<MessageExt> awaitPop(boolean inOrder) throws Exception {
        var popped = pop(inOrder, PATIENCE_MILLIS);
        assertThat(popped).isNotEmpty();
        return popped;
    }

    private List<MessageExt> pop(boolean inOrder) throws Exception {
        return pop(inOrder, 0);
    }

    private List<MessageExt> pop(boolean inOrder, long waitMillis) throws Exception {
        var header = new PopMessageRequestHeader();
        header.setConsumerGroup("g");
        header.setTopic("t");
        header.setQueueId(-1);
        header.setMaxMsgNums(32);
        header.setInvisibleTime(HOUR_MILLIS);
        header.setPollTime(waitMillis);
        header.setOrder(inOrder);
        var answer = new Answer();
        admin().popMessageAsync("broker-a", address(), header, PATIENCE_MILLIS, answer);
        var found = answer.popped.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS).getMsgFoundList();
        return found == null ? List.of() : found;
    }

    private static String receipt(MessageExt message) {
        return message.getProperty(PROPERTY_POP_CK);
    }

    private AckStatus acknowledge(String receipt) throws Exception {
        var words = ExtraInfoUtil.split(receipt);
        var header = new AckMessageRequestHeader();
        header.setConsumerGroup("g");
        header.setTopic(ExtraInfoUtil.getRealTopic(words, "t", "g"));
        header.setQueueId(ExtraInfoUtil.getQueueId(words));
        header.setOffset(ExtraInfoUtil.getQueueOffset(words));
        header.setExtraInfo(receipt);
        var answer = new Answer();
        admin().ackMessageAsync(address(), PATIENCE_MILLIS, answer, header);
        return answer.acknowledgement().getStatus();
    }

    /** Returns the new receipt. */
    private String change(String receipt, long invisibleMillis) throws Exception {
        var words = ExtraInfoUtil.split(receipt);
        var header = new ChangeInvisibleTimeRequestHeader();
        header.setConsumerGroup("g");
        header.setTopic(ExtraInfoUtil.getRealTopic(words, "t", "g"));
        header.setQueueId(ExtraInfoUtil.getQueueId(words));
        header.setOffset(ExtraInfoUtil.getQueueOffset(words));
        header.setExtraInfo(receipt);
        header.setInvisibleTime(invisibleMillis);
        var answer = new Answer();
        admin().changeInvisibleTimeAsync("broker-a", address(), header, PATIENCE_MILLIS, answer);
        assertThat(answer.acknowledgement().getStatus()).isEqualTo(AckStatus.OK);
        return answer.acknowledgement().getExtraInfo();
    }
}
