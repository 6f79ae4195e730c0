package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static dev.braidmq.rocketmq.scenarios.Requests.withBody;
import static dev.braidmq.rocketmq.scenarios.WithRocketMq.text;
import static dev.braidmq.rocketmq.scenarios.WithRocketMq.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.rocketmq.scenarios.RemotingSocket;
import dev.braidmq.rocketmq.scenarios.Requests;
import dev.braidmq.rocketmq.scenarios.WithRocketMq;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RemotingSerializable;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;

/**
 * RocketMQ's topics, groups and half messages in a kept folder, and a spread. They are written through the bare codec,
 * since the stock producer puts its machine's address into each message's id.
 */
public record StoredPartitions(WithRocketMq test) implements Contents {
    private static final String OWN = "/api/braid/v1";
    private static final String SECRET = "a signing secret";
    private static final int SPREAD = 6;

    @Override
    public void write(Stage stage) throws Exception {
        try (var socket = test.connect()) {
            writeOrders(socket, stage);
            writeHalves(socket, stage);
            writeSpread(socket, stage);
            writeTrimmed(socket, stage);
            writeGroups(socket, stage);
        }
        var http = test.broker.http();
        var signer = Map.of("password_hash", Http.saltedHash("SHA-256", "unused"), "secret_key", SECRET, "tags", "");
        http.put("/api/users/" + stage.of("signer"), signer);
        http.permit(stage.of("signer"), "/", "", "", ".*");
    }

    @Override
    public void check(Stage stage) throws Exception {
        var signer = new AclClientRPCHook(new SessionCredentials(stage.of("signer"), SECRET));
        try (var signed = test.connect().signing(signer)) {
            signed.ok(Requests.route(stage.of("orders")));
        }
        try (var socket = test.connect()) {
            checkOrders(socket, stage);
            checkSpread(socket, stage);
            checkTrimmed(socket, stage);
            checkGroups(socket, stage);
        }
    }

    @Override
    public void checkWhenDue(Stage stage) throws Exception {
        try (var socket = test.connect()) {
            eventually(() -> assertThat(texts(socket.read(stage.of("orders"))))
                    .containsExactly("finished", "first", "second", "timed"));
            checkHalves(socket, stage);
        }
    }

    private static void writeOrders(RemotingSocket socket, Stage stage) throws Exception {
        var topic = stage.of("orders");
        socket.ok(Requests.createTopic(topic, 2));
        long finished = Requests.address(socket.ok(send(topic, "finished", "KEYS", "alice")));
        var first = send(topic, "first", "KEYS", "alice k1", "TAGS", "red", "UNIQ_KEY", "ID-1", "before", finished);
        socket.ok(with(first, "g", 1_700_000_000_000L, "h", 7));
        socket.ok(send(topic, "second", "KEYS", "bob", "TAGS", "blue"));
        socket.ok(with(send(topic, "other queue", "KEYS", "alice"), "e", 1));
        socket.ok(send(topic, "timed", "TIMER_DELAY_SEC", 3600));
        socket.ok(commit(stage, topic, 0, 1));
        socket.ok(commit(stage, topic, 1, 0));
        socket.ok(with(Requests.sendBack(finished, -1), "group", stage.of("billing"), "originTopic", topic));
    }

    private void checkOrders(RemotingSocket socket, Stage stage) throws Exception {
        var topic = stage.of("orders");
        var unfinished = WithRocketMq.poll(test.pull(stage.of("billing"), test.queues(topic)), 3);
        assertThat(unfinished)
                .map(message -> text(message) + " " + message.getQueueId() + ":" + message.getQueueOffset())
                .containsExactlyInAnyOrder("first 0:1", "second 0:2", "other queue 1:0");
        var first = unfinished.get(texts(unfinished).indexOf("first"));
        assertThat(List.of(first.getMsgId(), first.getKeys(), first.getTags()))
                .containsExactly("ID-1", "alice k1", "red");
        assertThat(first.getFlag()).isEqualTo(7);
        assertThat(first.getBornTimestamp()).isEqualTo(1_700_000_000_000L);
        assertThat(first.getBornHostString()).isEqualTo("127.0.0.1");
        assertThat(first.getStoreTimestamp()).isEqualTo(stage.time().toEpochMilli());

        assertThat(find(topic, "alice")).containsExactlyInAnyOrder("finished", "first", "other queue");
        assertThat(texts(messages(socket.ok(Requests.pull(topic, 0, "blue"))))).containsExactly("second");
        // An id that the writing release gave out still finds its message.
        var byId = with(Requests.view(Long.parseLong(first.getUserProperty("before"))), "topic", topic);
        assertThat(texts(messages(socket.ok(byId)))).containsExactly("finished");
        assertThat(socket.read("%DLQ%" + stage.of("billing")))
                .map(message -> text(message) + " " + message.getProperty("RETRY_TOPIC"))
                .containsExactly("finished " + topic);
    }

    private static void writeHalves(RemotingSocket socket, Stage stage) throws Exception {
        for (var body : List.of("committed", "rolled back", "open")) {
            var half = send(stage.of("payments"), body, "TRAN_MSG", true, "PGROUP", stage.of("payers"));
            var sent = socket.ok(with(half, "a", stage.of("payers")));
            if (!body.equals("open")) {
                socket.ok(ofPayers(stage, Requests.end(sent, body.equals("committed"))));
            }
        }
    }

    private void checkHalves(RemotingSocket socket, Stage stage) throws Exception {
        assertThat(texts(socket.read(stage.of("payments")))).containsExactly("committed");
        socket.ok(Requests.joinAsProducer("payer", stage.of("payers")));
        test.broker.advance(Duration.ofSeconds(2)); // To the next sweep over half messages.
        var question = socket.notice(RequestCode.CHECK_TRANSACTION_STATE);
        assertThat(texts(messages(question))).containsExactly("open");
        var answer = Requests.end(number(question, "commitLogOffset"), number(question, "tranStateTableOffset"), true);
        socket.ok(ofPayers(stage, answer));
        assertThat(texts(socket.read(stage.of("payments")))).containsExactly("committed", "open");
    }

    private void writeSpread(RemotingSocket socket, Stage stage) throws Exception {
        var topic = stage.of("spread");
        socket.ok(send(topic, "finished"));
        for (var body : numbers(0, SPREAD)) {
            socket.ok(send(topic, body));
        }
        socket.ok(commit(stage, topic, 0, 1));
        var http = test.broker.http();
        var path = OWN + "/topics/%2F/" + topic + "/spread";
        var spread = Map.of("group", stage.of("billing"), "partitions", 3, "unordered", true);
        // The first has no room for its copies, and is abandoned.
        http.policy(topic, "^" + topic + "$", "all", 0, Map.of("max-length-bytes", "finished".length() + SPREAD));
        assertThat(http.send("POST", path, spread).statusCode()).isEqualTo(400);
        http.delete("/api/policies/%2F/" + topic);
        http.post(path, spread);
        socket.ok(with(send(topic, "newer"), "e", 1));
    }

    private static void checkSpread(RemotingSocket socket, Stage stage) throws Exception {
        var topic = stage.of("spread");
        var billing = stage.of("billing");
        var query = with(Requests.ofQueue(RequestCode.QUERY_CONSUMER_OFFSET), "consumerGroup", billing, "topic", topic);
        assertThat(number(socket.ok(query), "offset")).isEqualTo(1 + SPREAD);
        assertThat(texts(pull(socket, billing, topic, 1, 0))).containsExactly("0", "2", "4");
        assertThat(texts(pull(socket, billing, topic, 2, 0))).containsExactly("1", "3", "5");
        assertThat(pull(socket, billing, topic, 1, 3)).as("beyond the barrier").isEmpty();
        assertThat(pull(socket, "newcomer", topic, 2, 0)).as("the copies").isEmpty();
        socket.ok(commit(stage, topic, 1, 3));
        socket.ok(commit(stage, topic, 2, 3));
        assertThat(texts(pull(socket, billing, topic, 1, 3))).containsExactly("newer");
    }

    private void writeTrimmed(RemotingSocket socket, Stage stage) throws Exception {
        var topic = stage.of("trimmed");
        test.broker.http().policy(topic, "^" + topic + "$", "all", 0, Map.of("max-length-bytes", 4));
        socket.ok(send(topic, "gone", "KEYS", "key"));
        socket.ok(send(topic, "kept", "KEYS", "key"));
    }

    private void checkTrimmed(RemotingSocket socket, Stage stage) throws Exception {
        assertThat(texts(pull(socket, "newcomer", stage.of("trimmed"), 0, 1))).containsExactly("kept");
        assertThat(find(stage.of("trimmed"), "key")).containsExactly("kept");
    }

    private static void writeGroups(RemotingSocket socket, Stage stage) throws Exception {
        for (var group : List.of("disabled", "gone")) {
            var settings = new SubscriptionGroupConfig();
            settings.setGroupName(stage.of(group));
            settings.setConsumeEnable(false);
            settings.setRetryMaxTimes(3);
            socket.ok(withBody(
                    Requests.of(RequestCode.UPDATE_AND_CREATE_SUBSCRIPTIONGROUP),
                    RemotingSerializable.encode(settings)));
        }
        socket.ok(Requests.of(RequestCode.DELETE_SUBSCRIPTIONGROUP, "groupName", stage.of("gone")));
        if (stage == Stage.CHECKPOINTED) {
            socket.ok(Requests.createTopic("t", 1));
            socket.ok(Requests.commit(0));
        } else {
            // The group is seen again, minutes after its commit.
            socket.ok(Requests.joinAsConsumer("member", "*"));
        }
    }

    private void checkGroups(RemotingSocket socket, Stage stage) throws Exception {
        var settings = test.admin().getSubscriptionGroupConfig(test.address(), stage.of("disabled"), PATIENCE_MILLIS);
        assertThat(settings.isConsumeEnable()).isFalse();
        assertThat(settings.getRetryMaxTimes()).isEqualTo(3);
        assertThat(socket.ask(Requests.of(RequestCode.GET_SUBSCRIPTIONGROUP_CONFIG, "group", stage.of("gone")))
                        .getCode())
                .isEqualTo(ResponseCode.SUBSCRIPTION_GROUP_NOT_EXIST);
        assertThat(test.broker.http().get(OWN + "/groups/%2F/t"))
                .map(row -> Rows.text(row, "name"))
                .containsExactly("g");
    }

    @SuppressWarnings("deprecation")
    private List<String> find(String topic, String key) throws Exception {
        return texts(
                test.producer().queryMessage(topic, key, 32, 0, Long.MAX_VALUE).getMessageList());
    }

    private static List<MessageExt> pull(RemotingSocket socket, String group, String topic, int queue, long offset)
            throws IOException {
        return messages(socket.ask(with(Requests.pull(topic, offset, "*"), "consumerGroup", group, "queueId", queue)));
    }

    private static RemotingCommand send(String topic, String body, Object... properties) {
        return Requests.send(topic, bytes(body), properties);
    }

    private static RemotingCommand commit(Stage stage, String topic, int queue, long offset) {
        return with(Requests.commit(offset), "consumerGroup", stage.of("billing"), "topic", topic, "queueId", queue);
    }

    private static RemotingCommand ofPayers(Stage stage, RemotingCommand end) {
        return with(end, "producerGroup", stage.of("payers"), "topic", stage.of("payments"));
    }
}
