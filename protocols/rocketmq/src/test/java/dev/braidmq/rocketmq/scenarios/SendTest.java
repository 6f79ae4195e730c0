package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientExt;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

/** Each way in which the stock producer sends. */
class SendTest extends WithRocketMq {
    @Test
    void messageArrivesWithAllThatItWasSentWith() throws Exception {
        createTopic(1);
        var message = new Message("t", "paid", "order1 alice", bytes("héllo"));
        message.putUserProperty("city", "杭州");
        message.setFlag(77);

        var first = producer().send(message);
        var second = producer().send(message("next"));

        assertThat(first.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
        assertThat(List.of(first.getQueueOffset(), second.getQueueOffset())).containsExactly(0L, 1L);
        var got = (MessageClientExt) read(2).get(0);
        assertThat(List.of(text(got), got.getTags(), got.getKeys(), got.getUserProperty("city")))
                .containsExactly("héllo", "paid", "order1 alice", "杭州");
        assertThat(got.getFlag()).isEqualTo(77);
        assertThat(got.getMsgId()).isEqualTo(first.getMsgId());
        assertThat(got.getOffsetMsgId()).isEqualTo(first.getOffsetMsgId());
        assertThat(got.getBodyCRC()).isEqualTo(UtilAll.crc32(got.getBody()));
        assertThat(got.getBornTimestamp()).isPositive();
        assertThat(got.getBornHostString()).isEqualTo("127.0.0.1");
        assertThat(got.getStoreTimestamp()).isEqualTo(broker.clock().millis());
    }

    @Test
    void asynchronousSendsAreEachAnswered() throws Exception {
        createTopic(2);
        var results = new ArrayList<CompletableFuture<SendResult>>();

        for (var body : numbers(0, 50)) {
            var result = new CompletableFuture<SendResult>();
            results.add(result);
            producer().send(message(body), new SendCallback() {
                @Override
                public void onSuccess(SendResult sent) {
                    result.complete(sent);
                }

                @Override
                public void onException(Throwable cause) {
                    result.completeExceptionally(cause);
                }
            });
        }

        assertThat(results).map(result -> result.join().getSendStatus()).containsOnly(SendStatus.SEND_OK);
        assertThat(texts(read(50))).containsExactlyInAnyOrderElementsOf(numbers(0, 50));
    }

    @Test
    void oneWaySendsArriveInOrder() throws Exception {
        createTopic(1);

        for (var body : numbers(0, 10)) {
            producer().sendOneway(message(body));
        }

        assertThat(texts(read(10))).isEqualTo(numbers(0, 10));
    }

    @Test
    void eachMessageOfABatchHasItsOwnIdAndProperties() throws Exception {
        createTopic(1);
        send(List.of("before"));

        var result = producer()
                .send(numbers(0, 20).stream()
                        .map(body -> new Message("t", "tag" + body, bytes(body)))
                        .toList());

        var got = read(21).subList(1, 21);
        assertThat(result.getQueueOffset()).isOne();
        assertThat(texts(got)).isEqualTo(numbers(0, 20));
        assertThat(got).allMatch(message -> message.getTags().equals("tag" + text(message)));
        assertThat(got)
                .map(message -> ((MessageClientExt) message).getOffsetMsgId())
                .doesNotHaveDuplicates()
                .containsExactly(result.getOffsetMsgId().split(",", -1));
    }

    @Test
    void compressedBodyTravelsCompressed() throws Exception {
        createTopic(1);
        var body = "compress me ".repeat(20_000);

        send(List.of(body));

        var got = read(1).get(0);
        assertThat(text(got)).isEqualTo(body);
        assertThat(got.getStoreSize()).isLessThan(body.length() / 10);
    }

    @Test
    void largestBodyThatTheClientSendsComesBackWhole() throws Exception {
        createTopic(1);
        var body = noise(4 * MIB);
        producer().setCompressMsgBodyOverHowmuch(Integer.MAX_VALUE);
        for (int i = 0; i < 5; i++) {
            producer().send(new Message("t", body));
        }

        restart();

        // Together they would pass the client's limit of 16 MiB for a frame.
        var consumer = pull("g", queues("t"));
        var got = new ArrayList<MessageExt>();
        eventually(() -> {
            got.addAll(consumer.poll(20));
            assertThat(got.size()).isEqualTo(5);
        });
        assertThat(got).allMatch(message -> Arrays.equals(message.getBody(), body));
    }

    @Test
    void firstSendMakesTheTopicWithTheQueuesThatItAsksFor() throws Exception {
        send(List.of("first"));
        producer().setDefaultTopicQueueNums(7);
        producer().send(new Message("wide", bytes("first")));

        assertThat(queues("t")).hasSize(4);
        assertThat(queues("wide")).hasSize(7);
        assertThat(texts(read(1))).containsExactly("first");
    }

    @Test
    void widenedTopicKeepsItsMessagesAndServesTheNewQueues() throws Exception {
        createTopic(1);
        send(List.of("old"));

        producer().send(message("new"), createTopic(3).get(2));
        restart();

        assertThat(queues("t")).hasSize(3);
        assertThat(listen().await(2))
                .map(message -> text(message) + " " + message.getQueueId())
                .containsExactlyInAnyOrder("old 0", "new 2");
    }

    @Test
    void askingForFewerQueuesLosesNoMessage() throws Exception {
        producer().send(message("last"), createTopic(3).get(2));
        var socket = connect();

        socket.ask(Requests.createTopic("t", 1));

        assertThat(texts(messages(socket.ok(with(Requests.pull("t", 0, "*"), "queueId", 2)))))
                .containsExactly("last");
    }

    @Test
    void requestIsAnsweredByWhoeverConsumesIt() throws Exception {
        createTopic(1);
        var arrivals = listen();
        var requester = start(new DefaultMQProducer("requester"));
        var reply = new FutureTask<>(() -> requester.request(message("ping"), PATIENCE_MILLIS));
        new Thread(reply).start();

        var request = arrivals.await(1).get(0);
        producer().send(MessageUtil.createReplyMessage(request, bytes("re " + text(request))));

        assertThat(text(reply.get())).isEqualTo("re ping");
    }
}
