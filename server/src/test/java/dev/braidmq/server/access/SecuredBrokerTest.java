package dev.braidmq.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.Logs;
import dev.braidmq.broker.fixture.RawClient;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Loopback needs credentials once guest has lost its default password. NSQ and RocketMQ have their own tests. */
class SecuredBrokerTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void aDefaultUserClosesEveryPortToClientsWithoutCredentials() throws Exception {
        broker.fromScratch().set("default-user", "ops").set("default-pass", "secret");

        assertClosed();
        assertThat(statusWithoutCredentials("http", "/health")).isEqualTo(200);
        assertThat(broker.http("ops", "secret").status("/metrics")).isEqualTo(200);
        try (Jedis redis = redis()) {
            redis.auth("ops", "secret");
            assertThat(redis.rpush("jobs", "a")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"deletion", "password", "import"})
    void securingARunningBrokerSendsAwayWhoeverProvedNothing(String way) throws Exception {
        broker.http().user("ops", "secret");
        broker.http().importUser("ops", "secret", "administrator");
        var ops = broker.client("ops", "secret", "/");
        var guest = broker.client();
        var halfway = anonymousAmqp();
        halfway.expect(AMQP.Connection.Tune.class);
        try (Jedis anonymous = redis()) {
            anonymous.rpush("jobs", "private");

            switch (way) {
                case "deletion" -> broker.http().delete("/api/users/guest");
                case "password" -> broker.http().importUser("guest", "its own", "administrator");
                default ->
                    broker.http().post("/api/definitions", Map.of("users", new Object[] {
                        Map.of("name", "guest", "password_hash", "", "tags", "")
                    }));
            }

            assertThatThrownBy(() -> anonymous.lpop("jobs")).isInstanceOf(JedisConnectionException.class);
        }
        assertThat(guest.awaitClose()).startsWith("connection 320");
        halfway.send(0, new AMQP.Connection.TuneOk.Builder().build());
        halfway.send(0, new AMQP.Connection.Open.Builder().virtualHost("/").build());
        assertThat(halfway.awaitClose()).contains("has been secured");
        assertThat(ops.attempt(client -> client.queue("q"))).isEqualTo("ok");
        assertClosed();
    }

    @Test
    void theLogSaysWhenAnOpenBrokersExportOpensASecuredOne() throws Exception {
        var export = broker.http().get("/api/definitions");
        broker.http().importUser("ops", "secret", "administrator");
        var ops = broker.http("ops", "secret");
        ops.delete("/api/users/guest");

        var lines = Logs.of("dev.braidmq.engine.access.AccessRules", () -> {
            ops.post("/api/definitions?dry_run=true", export);
            ops.post("/api/definitions", export);
            ops.post("/api/definitions", export);
        });

        assertThat(lines).singleElement().asString().startsWith("The broker is no longer secured");
    }

    @Test
    void guestWithAPasswordOfItsOwnLogsInWithThat() throws Exception {
        broker.http().put("/api/users/guest", Map.of("password", "its own", "tags", "administrator"));

        assertClosed();
        assertThat(broker.http("guest", "its own").status("/api/users")).isEqualTo(200);
    }

    @Test
    void theDefaultPasswordSecuresNothingHoweverItIsHashed() throws Exception {
        var guest = broker.client();
        broker.http().put("/api/users/guest", Map.of("password", "guest", "tags", "administrator"));
        assertThat(guest.attempt(client -> client.queue("q"))).isEqualTo("ok");

        broker.restart();

        assertOpen();
    }

    @ParameterizedTest
    @ValueSource(strings = {"loopback", "true"})
    void allowAnonymousKeepsASecuredBrokerOpen(String value) throws Exception {
        var guest = broker.set("allow-anonymous", value).client();

        broker.http().importUser("guest", "its own", "administrator");

        assertOpen();
        assertThat(guest.attempt(client -> client.queue("q"))).isEqualTo("ok");
    }

    private void assertOpen() throws IOException {
        try (var amqp = anonymousAmqp();
                Jedis redis = redis()) {
            amqp.expect(AMQP.Connection.Tune.class);
            assertThat(redis.llen("none")).isZero();
        }
        assertThat(statusWithoutCredentials("http", "/metrics")).isEqualTo(200);
        assertThat(statusWithoutCredentials("nsq-http", "/stats")).isEqualTo(200);
    }

    private void assertClosed() throws IOException {
        assertThat(anonymousAmqp().awaitClose()).startsWith("connection 403 ACCESS_REFUSED");
        assertThatThrownBy(broker::client).isInstanceOf(AuthenticationFailureException.class);
        try (Jedis redis = redis()) {
            assertThatThrownBy(redis::flushAll).hasMessageStartingWith("NOAUTH");
        }
        assertThat(statusWithoutCredentials("http", "/metrics")).isEqualTo(401);
        assertThat(statusWithoutCredentials("nsq-http", "/stats")).isEqualTo(401);
        assertThat(statusWithoutCredentials("nsq-lookup", "/topics")).isEqualTo(401);
    }

    private RawClient anonymousAmqp() throws IOException {
        var raw = broker.socket().greet();
        raw.startOk(Map.of("capabilities", Map.of("authentication_failure_close", true)), "ANONYMOUS", "");
        return raw;
    }

    private Jedis redis() {
        return new Jedis("127.0.0.1", broker.address("redis").getPort(), Waiting.PATIENCE_MILLIS);
    }

    private int statusWithoutCredentials(String listener, String path) throws IOException {
        return Http.statusWithoutCredentials(broker.address(listener), path);
    }
}
