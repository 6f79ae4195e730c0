package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.nsq.scenarios.NsqSocket.int32;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** AUTH, HTTP credentials and permissions. */
class AccessTest extends WithNsq {
    @BeforeEach
    void addUser() throws Exception {
        broker.http().user("app", "secret");
    }

    @Test
    void wrongCredentialsAreRefusedEvenFromLoopback() throws Exception {
        for (var secret : List.of("app:wrong", "app", ":")) {
            assertThat(connect().send("AUTH", secret).send("PUB t", "a").fatalError())
                    .isEqualTo("E_AUTH_FAILED");
        }
        assertThat(nsqd("POST /pub?topic=t", "a", basic("app:wrong")).outcome()).isEqualTo("401 UNAUTHORIZED");
        assertThat(lookupd("GET /topics", "Authorization: Bearer app:wrong").outcome())
                .isEqualTo("401 UNAUTHORIZED");
        assertThat(lookupd("GET /topics", "Authorization: Bearer app:secret").outcome())
                .isEqualTo("200");
        assertThat(topicNames()).isEmpty();
    }

    @Test
    void commandsSentBehindAuthWaitForItsSlowCheck() throws Exception {
        broker.http().put("/api/users/app", Map.of("password", "other", "tags", ""));
        permit("", "", "");

        var client = connect().send("AUTH", "app:other").send("PUB t", "a");

        assertThat(client.response()).contains("\"identity\":\"app\"");
        assertThat(client.fatalError()).isEqualTo("E_UNAUTHORIZED");
    }

    @Test
    void securedBrokerAsksLoopbackForItsSecretAndDropsThoseWithout() throws Exception {
        var consumer = subscribe("c", 1);
        var idle = connect().send("IDENTIFY", "{}").ok();

        broker.http().importUser("guest", "its own", "administrator");

        consumer.awaitClose();
        assertThat(idle.send("PUB t", "a").fatalError()).isEqualTo("E_AUTH_FIRST");
        assertThat(connect().send("IDENTIFY", "{\"feature_negotiation\":true}").response())
                .contains("\"auth_required\":true");
        connect().logIn("app").send("PUB t", "a").ok();
    }

    @Test
    void webPageGetsNoTrustFromLoopback() throws Exception {
        var origin = "Origin: http://page.example";

        assertThat(nsqd("POST /pub?topic=t", "a", origin).outcome()).isEqualTo("401 UNAUTHORIZED");
        assertThat(nsqd("POST /pub?topic=t", "a", origin, basic("guest:guest")).outcome())
                .isEqualTo("401 UNAUTHORIZED");
        assertThat(nsqd("POST /pub?topic=t", "a", origin, basic("app:secret")).outcome())
                .isEqualTo("200");
        assertThat(nsqd("GET /ping", "", origin).body()).isEqualTo("OK");
    }

    @Test
    void eachUseNeedsItsRightOnTheTopic() throws Exception {
        for (var topic : List.of("in", "out", "hidden")) {
            post("/topic/create?topic=" + topic);
        }
        permit("", "^out", "^in");
        var app = basic("app:secret");

        connect().logIn("app").send("PUB out", "a").ok().subscribe("in", "c", 1);
        for (var refused : List.of("PUB in", "PUB out-new", "SUB out c", "SUB in-new c")) {
            assertThat(connect().logIn("app").send(refused).fatalError())
                    .as(refused)
                    .isEqualTo("E_UNAUTHORIZED");
        }
        for (var refused : List.of(
                "/pub?topic=in",
                "/topic/create?topic=new",
                "/topic/delete?topic=in",
                "/topic/pause?topic=in",
                "/topic/empty?topic=out",
                "/channel/delete?topic=in&channel=c")) {
            assertThat(nsqd("POST " + refused, "a", app).outcome()).as(refused).isEqualTo("403 FORBIDDEN");
        }
        assertThat(lookupd("GET /topics", app).body()).isEqualTo("{\"topics\":[\"in\",\"out\"]}");
        assertThat(lookupd("GET /lookup?topic=hidden", app).outcome()).isEqualTo("404 TOPIC_NOT_FOUND");
        assertThat(nsqd("GET /stats", "", app).body()).contains("[out]").doesNotContain("hidden");
    }

    @Test
    void narrowedPermissionStopsAConsumerAndAHalfSentPublish() throws Exception {
        publish("a");
        var consumer = connect().logIn("app").subscribe("t", "c", 1);
        consumer.next();
        var producer = connect().logIn("app").send("PUB t").write(int32(2)).write(bytes("b"));

        permit(".*", "", "");

        assertThat(consumer.fatalError()).isEqualTo("E_UNAUTHORIZED");
        assertThat(producer.write(bytes("b")).fatalError()).isEqualTo("E_UNAUTHORIZED");
        var other = subscribe("c", 5);
        assertThat(other.finish(1)).containsExactly("a/2");
        other.drain();
    }

    @Test
    void deletedUserIsDisconnected() throws Exception {
        var idle = connect().logIn("app");
        var consumer = connect().logIn("app").subscribe("t", "c", 1);

        broker.http().delete("/api/users/app");

        idle.awaitClose();
        consumer.awaitClose();
    }

    @Test
    void userOfAnotherVhostHasItsTopicsAndOneOfNoneIsRefused() throws Exception {
        broker.http().vhost("shop");
        broker.http().permit("app", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/permissions/%2F/app");
        publish("default");

        var client = connect().logIn("app").send("PUB t", "shop").ok();

        assertThat(client.subscribe("t", "c", 5).finish(1)).containsExactly("shop/1");
        broker.http().delete("/api/vhosts/shop");
        client.awaitClose();
        assertThat(connect().send("AUTH", "app:secret").fatalError()).isEqualTo("E_UNAUTHORIZED");
    }

    private void permit(String configure, String write, String read) throws IOException {
        broker.http().permit("app", "/", configure, write, read);
    }

    private static String basic(String credentials) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(bytes(credentials));
    }
}
