package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Footprint;
import dev.braidmq.broker.fixture.Rows;
import java.util.List;
import java.util.Map;
import javax.net.SocketFactory;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.sysflag.PullSysFlag;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

/** A topic keeps messages for three days, and longer for a group that has not finished them. */
class RetentionTest extends WithRocketMq {
    private static final String OWN = "/api/braid/v1";
    private static final int LITE_PULL = PullSysFlag.buildSysFlag(false, false, true, false, true);

    @Test
    void finishedMessagesAndTheirKeysGoAfterThreeDays() throws Exception {
        var socket = connect();
        long address = Requests.address(socket.send("old", "KEYS", "k"));
        broker.advance(ofDays(1));
        socket.send("new", "KEYS", "k");
        socket.ok(Requests.commit(2));

        broker.advance(ofDays(2).plusMinutes(1));

        awaitStart(socket, 1);
        var moved = socket.ask(Requests.pull("t", 0, "*"));
        assertThat(moved.getCode()).isEqualTo(ResponseCode.PULL_OFFSET_MOVED);
        assertThat(number(moved, "nextBeginOffset")).isOne();
        assertThat(texts(messages(socket.ok(Requests.query("t", "k"))))).containsExactly("new");
        assertThat(socket.ask(Requests.view(address)).getCode()).isNotZero();
    }

    /** Told that its offset had moved, a consumer would come back to find that it had moved again. */
    @Test
    void consumerThatALimitHasOvertakenGoesOnFromTheOldestMessageAtOnce() throws Exception {
        var socket = connect();
        socket.send("lost");
        broker.http().policy("^t$", Map.of("max-length-bytes", 4));
        socket.send("kept");
        awaitStart(socket, 1);

        var lite = socket.ok(Requests.with(Requests.pull("t", 0, "*"), "sysFlag", LITE_PULL));
        socket.ok(Requests.joinAsConsumer("a", "*"));
        var pushed = socket.ok(Requests.pull("t", 0, "*"));

        for (var answer : List.of(lite, pushed)) {
            assertThat(texts(messages(answer))).containsExactly("kept");
            assertThat(number(answer, "nextBeginOffset")).isEqualTo(2);
        }
    }

    @Test
    void absentGroupKeepsItsMessagesAndIsNamedUntilItsOffsetsAreDeleted() throws Exception {
        var socket = connect();
        socket.send("done");
        socket.send("stuck");
        socket.ok(Requests.joinAsConsumer("a", "*"));
        socket.ok(Requests.commit(1));
        broker.advance(ofDays(2));
        assertThat(broker.http().get(OWN + "/status").path("abandoned_groups")).isEmpty();
        socket.ok(Requests.of(RequestCode.UNREGISTER_CLIENT, "clientID", "a", "consumerGroup", "g"));
        restart();
        broker.advance(ofDays(30));

        awaitStart(connect(), 1);
        assertThat(broker.http().get(OWN + "/status").path("abandoned_groups"))
                .map(row -> Rows.text(row, "topic", "name", "backlog", "lost", "away_ms"))
                .containsExactly("t g 1 0 " + ofDays(30).toMillis());
        assertThat(broker.http().get(OWN + "/attention").path("items"))
                .map(row -> Rows.text(row, "name", "reason"))
                .containsExactly("g abandoned");

        broker.http().delete(OWN + "/groups/%2F/t/g");
        awaitStart(connect(), 2);
        restart();
        assertThat(broker.http().get(OWN + "/groups")).isEmpty();
    }

    @Test
    void groupKeepsAndThenGetsWhatCameToAQueueInWhichItNeverCommitted() throws Exception {
        var queues = createTopic(2);
        producer().send(message("before the group"), queues.get(1));
        producer().send(message("done"), queues.get(0));
        broker.advance(ofHours(1));
        connect().ok(Requests.commit(1));
        broker.advance(ofHours(1));
        producer().send(message("while it was away"), queues.get(1));
        restart();
        broker.advance(ofDays(30));
        awaitStart(connect(), 1);

        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET);
        consumer.start();

        assertThat(arrivals.bodies(1)).containsExactly("while it was away");
    }

    @Test
    void retriesAndDeadLettersThatNobodyHasReadStayUntilTheGroupIsDeleted() throws Exception {
        var socket = connect();
        long address = Requests.address(socket.send("failed"));
        socket.ok(Requests.sendBack(address, 1));
        socket.ok(Requests.sendBack(address, -1));
        broker.advance(ofMinutes(1));
        eventually(() -> assertThat(socket.read("%RETRY%g")).hasSize(1));
        restart();
        broker.advance(ofDays(30));

        awaitStart(connect(), 1);
        assertThat(texts(connect().read("%RETRY%g"))).containsExactly("failed");
        assertThat(texts(connect().read("%DLQ%g"))).containsExactly("failed");
        assertThat(broker.http().get(OWN + "/groups"))
                .map(row -> Rows.text(row, "topic", "backlog"))
                .containsExactly("%RETRY%g 1");

        broker.http().delete(OWN + "/consumer-groups/%2F/g");
        assertThat(broker.http().get(OWN + "/topics"))
                .map(row -> Rows.text(row, "name"))
                .containsExactly("t");
        assertThat(broker.http()
                        .send("DELETE", OWN + "/consumer-groups/%2F/g", null)
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void whatAPolicyRemovesUnfinishedIsCountedAsTheGroupsLoss() throws Exception {
        var socket = connect();
        socket.ok(Requests.createTopic("t", 2));
        socket.send("done");
        socket.send("lost");
        socket.ok(Requests.with(Requests.send("t", new byte[1]), "e", 1));
        socket.ok(Requests.commit(1));
        broker.http().policy("^t$", Map.of("max-age", "1h"));
        broker.advance(ofHours(2));
        awaitStart(socket, 2);

        restart();

        assertThat(Rows.text(broker.http().get(OWN + "/groups/%2F/t/g"), "backlog", "lost"))
                .isEqualTo("0 2");
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .containsPattern("braid_group_lost_total\\{.*group=\"g\".*} 2\n");
    }

    @Test
    void retryOutlivesTheMessageThatItCameFrom() throws Exception {
        var socket = connect();
        var body = noise(MIB);
        long address = Requests.address(socket.ok(Requests.send("t", body)));
        broker.advance(ofDays(2));
        socket.ok(Requests.sendBack(address, -1));

        broker.advance(ofDays(2));
        awaitStart(socket, 1);
        restart();

        assertThat(connect().read("%DLQ%g")).map(MessageExt::getBody).containsExactly(body);
    }

    @Test
    void groupThatWasAwayWhileItsTopicWasWidenedGetsAllOfTheNewQueue() throws Exception {
        createTopic(1);
        connect().ok(Requests.commit(0));
        producer().send(message("a"), createTopic(2).get(1));
        broker.advance(ofHours(1));
        restart();
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET);

        consumer.start();

        assertThat(arrivals.bodies(1)).containsExactly("a");
    }

    @Test
    void workersThatJoinWaitAndLeaveLeaveNothingBehind() throws Exception {
        int visits = 300;
        connect().ok(Requests.createTopic("t", 1));
        visit(10);
        long objects = Footprint.liveBrokerObjects();
        long written = Footprint.loggedBytes(broker.dataDir());

        visit(visits);

        assertThat(Footprint.loggedBytes(broker.dataDir()) - written).isLessThan(visits);
        eventually(() -> assertThat(Footprint.liveBrokerObjects() - objects).isLessThan(visits / 3));
    }

    private void visit(int times) throws Exception {
        for (int i = 0; i < times; i++) {
            try (var worker = new RemotingSocket(SocketFactory.getDefault(), broker.address("rocketmq"))) {
                worker.post(Requests.joinAsProducer("worker" + i));
                worker.post(Requests.joinAsConsumer("worker" + i, "*"));
                worker.post(Requests.longPull(0, "*"));
                worker.ok(Requests.commit(0));
            }
        }
    }

    private static void awaitStart(RemotingSocket socket, long offset) {
        eventually(() -> assertThat(number(socket.ok(Requests.ofQueue(RequestCode.GET_MIN_OFFSET)), "offset"))
                .isEqualTo(offset));
    }
}
