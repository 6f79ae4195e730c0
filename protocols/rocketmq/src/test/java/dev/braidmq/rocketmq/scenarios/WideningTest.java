package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.sysflag.PullSysFlag;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

/** A producer picks queues by a hash of the customer, while the topic is widened and spread. Its KEYS are all different. */
class WideningTest extends WithRocketMq {
    private static final int CUSTOMERS = 14;
    private static final String TOPIC = "/api/braid/v1/topics/%2F/t";

    private int sent;

    @Test
    void everyKindOfReaderGetsEachKeyInOrderAfterASpreadAndAWidening() throws Exception {
        createTopic(2);
        broker.http().post("/api/braid/v1/links/%2F", Map.of("source", "topic:t", "destination", "queue:linked"));
        broker.http().post(TOPIC + "/pause", Map.of());
        var socket = connect();
        socket.ok(Requests.commit(0));
        socket.ok(Requests.with(Requests.commit(0), "consumerGroup", "other"));
        sendByHash(300);

        broker.http().post(TOPIC + "/spread", Map.of("group", "g", "partitions", 6, "order_by", "customer"));
        sendByHash(100);
        refreshRoute();
        sendByHash(100);
        broker.advance(Duration.ofMinutes(10));
        widen(12);
        sendByHash(100);
        broker.advance(Duration.ofMinutes(10));
        refreshRoute();
        sendByHash(100);
        restart();
        broker.http().post(TOPIC + "/resume", Map.of());

        for (var group : List.of("g", "other", "newcomer")) {
            assertInOrder(group, consumeOrderly(group));
        }
        eventually(() -> assertThat(figureOf("g", "consumers")).isZero());
        broker.http().post("/api/braid/v1/replay/%2F", Map.of("address", "group:t/g", "since", 0));
        assertInOrder("the replayed group", consumeNewestQueuesFirst());
        assertInOrder("a lite pull consumer", texts(poll(pull("lite", queues("t")), sent)));
        var amqp = broker.client();
        assertInOrder(
                "a stream consumer",
                amqp.consume("t", sent, Map.of("x-stream-offset", "first")).take(sent));
        assertInOrder("the link", amqp.consume("linked", sent, Map.of()).take(sent));
        var peeked = broker.http().post("/api/braid/v1/peek/%2F", Map.of("address", "topic:t", "limit", 1000));
        assertInOrder("a peek", peeked.path("messages").findValuesAsText("payload"));
    }

    @Test
    void aCountThatIsNoMultipleIsRefusedWhileAProducerIsConnected() throws Exception {
        createTopic(4);
        sendByHash(CUSTOMERS);
        connect().ok(Requests.commit(0));

        assertThatThrownBy(() -> widen(6)).hasMessageContaining("ask for a multiple of 4");
        assertThat(broker.http()
                        .send("POST", TOPIC + "/spread", Map.of("group", "g", "partitions", 6, "order_by", "customer"))
                        .body())
                .contains("ask for a multiple of 4");

        restart();
        widen(6);
        sendByHash(CUSTOMERS);
        assertInOrder("the group", consumeNewestQueuesFirst());
    }

    @Test
    void aProducerThatSwitchesAfterTheClockWasSetAheadKeepsItsOrder() throws Exception {
        createTopic(2);
        var quicker = connect();
        quicker.ok(Requests.commit(0));
        sendByHash(50);
        widen(4);

        broker.clock().step(Duration.ofHours(1));
        quicker.ok(Requests.with(Requests.send("t", bytes("-1")), "e", 2));
        sent++;
        sendByHash(100);
        refreshRoute();
        sendByHash(100);

        assertInOrder("the group", consumeNewestQueuesFirst());
    }

    @Test
    void copiesWaitUntilTheMemberThatHoldsTheOriginalsHasHeardOfTheSpread() throws Exception {
        var member = connect();
        member.send("a");
        member.ok(Requests.joinAsConsumer("a", "*"));
        member.ok(Requests.pull("t", 0, "*"));
        broker.http().post(TOPIC + "/spread", Map.of("group", "g", "partitions", 2, "unordered", true));

        assertThat(messages(member.ask(pullOf(1, 0)))).isEmpty();
        assertThat(member.ask(pullOf(0, 0)).getCode()).isEqualTo(ResponseCode.PULL_OFFSET_MOVED);
        assertThat(texts(messages(member.ok(pullOf(1, 0))))).containsExactly("a");
    }

    @Test
    void messagesThatAGroupFiltersOutDoNotKeepItFromTheNewQueues() throws Exception {
        var member = connect();
        member.send("wanted", "TAGS", "red");
        member.send("filtered out", "TAGS", "blue");
        member.ok(Requests.joinAsConsumer("a", "red"));
        member.ok(Requests.pull("t", 0, "red"));
        widen(2);
        member.ok(Requests.with(Requests.send("t", bytes("newer"), "TAGS", "red"), "e", 1));
        member.ask(Requests.pull("t", 2, "red"));
        assertThat(messages(member.ask(pullOf(1, 0)))).isEmpty();

        member.ok(Requests.commit(1));
        member.ask(Requests.pull("t", 2, "red"));
        member.ok(Requests.commit(1));

        assertThat(texts(messages(member.ok(pullOf(1, 0))))).containsExactly("newer");
    }

    @Test
    void aBroadcastConsumerGetsANewQueueOnceItHasReadTheOldOnes() throws Exception {
        var member = connect();
        member.send("older");
        widen(2);
        member.ok(Requests.with(Requests.send("t", bytes("newer")), "e", 1));
        member.ok(Requests.joinAsBroadcastConsumer("a"));

        assertThat(messages(member.ask(pullOf(1, 0)))).isEmpty();
        assertThat(texts(messages(member.ok(pullOf(0, 0))))).containsExactly("older");
        member.ask(pullOf(0, 1));
        assertThat(texts(messages(member.ok(pullOf(1, 0))))).containsExactly("newer");
    }

    @Test
    void aLiteConsumerThatStartsAtANewQueueWaitsAMomentForItsOtherQueues() throws Exception {
        var member = connect();
        member.send("older");
        widen(2);
        member.ok(Requests.with(Requests.send("t", bytes("newer")), "e", 1));
        var ofBoth = connect();
        var ofOne = connect();

        assertThat(messages(ofBoth.ask(litePullOf(1, 0)))).isEmpty();
        assertThat(messages(ofOne.ask(litePullOf(1, 0)))).isEmpty();
        assertThat(texts(messages(ofBoth.ok(litePullOf(0, 0))))).containsExactly("older");
        broker.advance(Duration.ofSeconds(3));

        assertThat(texts(messages(ofOne.ok(litePullOf(1, 0))))).containsExactly("newer");
        assertThat(messages(ofBoth.ask(litePullOf(1, 0)))).isEmpty();
        ofBoth.ask(litePullOf(0, 1));
        assertThat(texts(messages(ofBoth.ok(litePullOf(1, 0))))).containsExactly("newer");
    }

    private static RemotingCommand litePullOf(int queue, long offset) {
        return Requests.with(
                pullOf(queue, offset), "sysFlag", PullSysFlag.buildSysFlag(false, false, true, false, true));
    }

    private void widen(int count) throws Exception {
        admin().createTopic(address(), "TBW102", new TopicConfig("t", count, count, 6), PATIENCE_MILLIS);
    }

    /** Does what the client does by itself every 30 s. */
    @SuppressWarnings("deprecation")
    private void refreshRoute() throws Exception {
        producer().getDefaultMQProducerImpl().getMqClientFactory().updateTopicRouteInfoFromNameServer("t");
    }

    private void sendByHash(int count) throws Exception {
        for (int end = sent + count; sent < end; sent++) {
            var message = new Message("t", "", "message" + sent, bytes("" + sent));
            message.putUserProperty("customer", "c" + sent % CUSTOMERS);
            producer().send(message, new SelectMessageQueueByHash(), sent % CUSTOMERS);
        }
    }

    @SuppressWarnings("deprecation")
    private List<String> consumeOrderly(String group) throws Exception {
        var bodies = new CopyOnWriteArrayList<String>();
        var consumer = new DefaultMQPushConsumer(group);
        configure(consumer, consumer::shutdown).setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe("t", "*");
        consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
            bodies.addAll(texts(batch));
            return ConsumeOrderlyStatus.SUCCESS;
        });
        consumer.start();
        eventually(() -> {
            consumer.getDefaultMQPushConsumerImpl().persistConsumerOffset();
            assertThat(bodies.size()).isEqualTo(sent);
            assertThat(figureOf(group, "backlog")).isZero();
        });

        inBackground(consumer::shutdown);
        return bodies;
    }

    private int figureOf(String group, String field) throws Exception {
        return broker.http()
                .get("/api/braid/v1/groups/%2F/t/" + group)
                .path(field)
                .asInt();
    }

    /** Reads as the group "g" in the way that would reorder most. */
    private List<String> consumeNewestQueuesFirst() throws Exception {
        var socket = connect();
        var bodies = new ArrayList<String>();
        var offsets = new long[queues("t").size()];
        for (int round = 0; round < sent && bodies.size() < sent; round++) {
            for (int queue = offsets.length - 1; queue >= 0; queue--) {
                var answer = socket.ask(pullOf(queue, offsets[queue]));
                bodies.addAll(texts(messages(answer)));
                offsets[queue] = number(answer, "nextBeginOffset");
                socket.ask(Requests.with(Requests.commit(offsets[queue]), "queueId", queue));
            }
        }
        return bodies;
    }

    private static RemotingCommand pullOf(int queue, long offset) {
        return Requests.with(Requests.pull("t", offset, "*"), "queueId", queue);
    }

    private void assertInOrder(String reader, List<String> bodies) {
        assertThat(bodies).as(reader).hasSize(sent).doesNotHaveDuplicates();
        assertThat(bodies.stream()
                        .map(Integer::valueOf)
                        .collect(Collectors.groupingBy(number -> number % CUSTOMERS))
                        .values())
                .allSatisfy(ofCustomer -> assertThat(ofCustomer).as(reader).isSorted());
    }
}
