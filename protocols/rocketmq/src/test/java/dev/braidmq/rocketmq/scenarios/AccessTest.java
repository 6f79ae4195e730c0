package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static dev.braidmq.rocketmq.scenarios.Requests.withBody;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.SerializeType;
import org.apache.rocketmq.remoting.protocol.body.TopicList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An AccessKey names a user, whose secret signs each request and whose permissions then hold. */
class AccessTest extends WithRocketMq {
    private static final String SECRET = "a long secret";

    @BeforeEach
    void addUser() throws Exception {
        addUser("app", SECRET);
    }

    @Test
    void signingClientsNeedOnlyToWriteAndToReadTheTopicEvenForRetries() throws Exception {
        createTopic(1);
        addUser("worker", "another secret");
        broker.http().permit("worker", "/", "", "", "^t$");
        permit("", "^t$", "");
        restart();
        var arrivals = new Arrivals();
        var consumer = push(
                new DefaultMQPushConsumer("g", signer("worker", "another secret"), new AllocateMessageQueueAveragely()),
                arrivals);
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            arrivals.messages.addAll(batch);
            return batch.get(0).getReconsumeTimes() == 0
                    ? ConsumeConcurrentlyStatus.RECONSUME_LATER
                    : ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();

        start(new DefaultMQProducer("p", signer("app", SECRET))).send(new Message("t", "杭州", bytes("a")));

        eventually(() -> {
            broker.advance(ofSeconds(2));
            assertThat(arrivals.messages).map(MessageExt::getReconsumeTimes).containsExactly(0, 1);
        });
    }

    @Test
    void wrongCredentialsAreRefusedEvenFromLoopback() throws Exception {
        var socket = connect();
        socket.ok(Requests.createTopic("t", 1));

        for (var signer : List.of(signer("app", "wrong"), signer("nobody", SECRET), signer("app", "password"))) {
            assertRefused(connect().signing(signer), Requests.send("t", bytes("a")));
        }
        assertRefused(connect(), with(Requests.send("t", bytes("a")), "AccessKey", "app"));
        assertRefused(connect(), with(Requests.send("t", bytes("a")), "AccessKey", "app", "Signature", "*"));

        assertThat(socket.read("t")).isEmpty();
    }

    @Test
    void securedBrokerNeedsASignatureFromLoopbackAndNotGuestsDefaultOne() throws Exception {
        var anonymous = connect();
        anonymous.send("a");
        var guest = connect().signing(signer("guest", "guest"));
        guest.send("b");

        broker.http().importUser("guest", "its own", "administrator");

        anonymous.awaitClose();
        guest.awaitClose();
        assertRefused(connect(), Requests.send("t", bytes("c")));
        assertRefused(connect().signing(signer("guest", "guest")), Requests.send("t", bytes("d")));
        assertThat(app().read("t")).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void signatureCoversTheFieldsAndTheBodyOfEveryRequest(SerializeType format) throws Exception {
        var socket = app().using(format);
        socket.send("signed");
        socket.signing(null);
        var otherBody = Requests.send("t", bytes("a"));
        var otherTopic = Requests.send("t", bytes("a"));
        signer("app", SECRET).doBeforeRequest("", otherBody);
        signer("app", SECRET).doBeforeRequest("", otherTopic);

        assertRefused(socket, withBody(otherBody, bytes("b")));
        assertRefused(connect().using(format), with(otherTopic, "b", "u"));
    }

    @Test
    void eachUseNeedsItsRightOnTheTopic() throws Exception {
        var owner = connect();
        long address = Requests.address(owner.send("hidden", "KEYS", "k"));
        var half = owner.ok(Requests.sendHalf("half"));
        owner.ok(Requests.commit(1));
        owner.ok(Requests.sendBack(address, -1));
        owner.ok(Requests.createTopic("out", 1));
        permit("", "^out", "^in");
        var app = app();

        app.ok(Requests.send("out", bytes("a")));
        for (var request : List.of(
                Requests.send("t", bytes("a")),
                Requests.send("out-new", bytes("a")),
                Requests.send("%RETRY%g", bytes("a")),
                Requests.pull("t", 0, "*"),
                Requests.pull("out", 0, "*"),
                Requests.pull("%DLQ%g", 0, "*"),
                Requests.view(address),
                Requests.query("t", "k"),
                Requests.sendBack(address, -1),
                with(Requests.sendBack(address, -1), "group", "mine"),
                Requests.end(half, true),
                Requests.commit(0),
                Requests.joinAsConsumer("a", "*"),
                Requests.createTopic("out", 2),
                Requests.of(RequestCode.DELETE_TOPIC_IN_BROKER, "topic", "t"),
                Requests.of(RequestCode.DELETE_SUBSCRIPTIONGROUP, "groupName", "g"),
                Requests.of(RequestCode.INVOKE_BROKER_TO_RESET_OFFSET, "topic", "t", "group", "g", "timestamp", 0))) {
            assertRefused(app, request);
        }

        var topics = app.ok(Requests.of(RequestCode.GET_ALL_TOPIC_LIST_FROM_NAMESERVER));
        assertThat(TopicList.decode(topics.getBody(), TopicList.class).getTopicList())
                .contains("out")
                .doesNotContain("t", "%DLQ%g");
        assertThat(texts(owner.read("t"))).containsExactly("hidden");
        assertThat(lags()).containsExactly(0L);
    }

    @Test
    void producerThatMayNotWriteIsNotShownAHalfMessage() throws Exception {
        var owner = connect();
        permit("", "", "");
        var app = app();
        app.ask(Requests.joinAsProducer("spy"));
        owner.ok(Requests.joinAsProducer("owner"));
        owner.ok(Requests.sendHalf("a"));

        for (int check = 0; check < 2; check++) {
            broker.advance(ofSeconds(10));
            owner.notice(RequestCode.CHECK_TRANSACTION_STATE);
        }

        assertThat(app.sync()).isEmpty();
    }

    @Test
    void userWhoMayReadNothingMakesNoGroup() throws Exception {
        permit("", ".*", "");
        var heartbeat = Requests.joinAsConsumer("a", "*");
        var body = new String(heartbeat.getBody(), UTF_8).replace("\"t\"", "\"%RETRY%g\"");

        app().ask(withBody(heartbeat, bytes(body)));

        var settings = Requests.of(RequestCode.GET_SUBSCRIPTIONGROUP_CONFIG, "group", "g");
        assertThat(connect().ask(settings).getCode()).isEqualTo(ResponseCode.SUBSCRIPTION_GROUP_NOT_EXIST);
    }

    @Test
    void narrowedPermissionStopsAWaitingPull() throws Exception {
        var owner = connect();
        owner.ok(Requests.createTopic("t", 1));
        var app = app();
        var pull = app.post(Requests.longPull(0, "*"));
        app.sync();

        permit(".*", ".*", "");
        owner.send("a");

        assertThat(app.answer(pull).getCode()).isEqualTo(ResponseCode.NO_PERMISSION);
    }

    @Test
    void deletedUserIsDisconnectedAndItsSecretDoesNotPassToANamesake() throws Exception {
        var app = app();
        app.send("a");

        broker.http().delete("/api/users/app");
        broker.http().user("app", "password");

        app.awaitClose();
        assertRefused(app(), Requests.send("t", bytes("a")));
    }

    @Test
    void secretIsNotShown() throws Exception {
        assertThat(broker.http().send("GET", "/api/users/app", null).body())
                .contains("app")
                .doesNotContain(SECRET);
    }

    @Test
    void userOfAnotherVhostHasItsOwnTopicsAndCannotNameOthersMessages() throws Exception {
        broker.http().vhost("shop");
        broker.http().permit("app", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/permissions/%2F/app");
        long address = Requests.address(connect().send("default"));
        var app = app();

        app.send("shop");

        assertThat(texts(app.read("t"))).containsExactly("shop");
        assertThat(app.ask(Requests.view(address)).getCode()).isNotZero();
    }

    private void addUser(String name, String secret) throws IOException {
        broker.http().user(name, "password");
        var user = new HashMap<>(Map.of("secret_key", secret, "tags", ""));
        user.put("password_hash", Http.saltedHash("SHA-256", "password"));
        user.put("hashing_algorithm", "rabbit_password_hashing_sha256");
        broker.http().put("/api/users/" + name, user);
    }

    private void permit(String configure, String write, String read) throws IOException {
        broker.http().permit("app", "/", configure, write, read);
    }

    private RemotingSocket app() throws IOException {
        return connect().signing(signer("app", SECRET));
    }

    private static RPCHook signer(String user, String secret) {
        return new AclClientRPCHook(new SessionCredentials(user, secret));
    }

    private static void assertRefused(RemotingSocket socket, RemotingCommand request) throws IOException {
        var answer = socket.ask(request);
        assertThat(answer.getCode()).as("%s: %s", request, answer.getRemark()).isEqualTo(ResponseCode.NO_PERMISSION);
    }
}
