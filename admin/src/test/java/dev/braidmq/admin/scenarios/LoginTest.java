package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.TestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users and their passwords. */
class LoginTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithApi.PROTOCOLS);

    @Test
    void wrongPasswordAndUnknownUserAreRefusedAlike() throws Exception {
        broker.fromScratch();
        assertLogsIn("guest", "guest");

        var refusals = new ArrayList<String>();
        for (var response : List.of("\0guest\0wrong", "\0guest\0", "\0nobody\0guest")) {
            var raw = broker.socket().greet();
            raw.startOk(Map.of("capabilities", Map.of("authentication_failure_close", true)), "PLAIN", response);
            refusals.add(raw.awaitClose());
        }

        assertThat(refusals.get(0)).startsWith("connection 403 ACCESS_REFUSED");
        assertThat(refusals).containsOnly(refusals.get(0));
    }

    @Test
    void changedPasswordReplacesOneThatWasJustUsed() throws Exception {
        broker.http().put("/api/users/ann", Map.of("password", "old", "tags", ""));
        broker.http().permit("ann", "/", ".*", ".*", ".*");
        assertLogsIn("ann", "old");

        broker.http().put("/api/users/ann", Map.of("password", "nëw", "tags", ""));

        assertRefused("ann", "old");
        assertLogsIn("ann", "nëw");
    }

    @ParameterizedTest
    @CsvSource({"SHA-256, sha256", "SHA-512, sha512", "MD5, md5"})
    void importedRabbitMqHashAcceptsItsPasswordAlone(String digest, String algorithm) throws Exception {
        var hash = Http.saltedHash(digest, "sécret");
        broker.http()
                .put(
                        "/api/users/ann",
                        Map.of(
                                "password_hash",
                                hash,
                                "hashing_algorithm",
                                "rabbit_password_hashing_" + algorithm,
                                "tags",
                                ""));
        broker.http().permit("ann", "/", ".*", ".*", ".*");

        broker.restart();

        assertLogsIn("ann", "sécret");
        assertRefused("ann", "secret");
        assertRefused("ann", hash);
    }

    @Test
    void userWithAnEmptyHashCannotLogIn() throws Exception {
        broker.http().put("/api/users/ann", Map.of("password_hash", "", "tags", ""));
        broker.http().permit("ann", "/", ".*", ".*", ".*");

        assertRefused("ann", "");
        assertRefused("ann", "anything");
    }

    @Test
    void defaultUserIsTheFirstAdministratorInPlaceOfGuest() throws Exception {
        broker.fromScratch().set("default-user", "root").set("default-pass", "first");

        assertLogsIn("root", "first");
        assertThat(broker.http("root", "first").status("/api/users")).isEqualTo(200);
        assertRefused("guest", "guest");
    }

    @Test
    void defaultUserAppliesOnlyToANewFolder() throws Exception {
        broker.fromScratch()
                .set("default-user", "root")
                .set("default-pass", "first")
                .running();

        broker.set("default-pass", "second").restart();

        assertLogsIn("root", "first");
        assertRefused("root", "second");
    }

    @Test
    void deletedGuestDoesNotComeBack() throws Exception {
        broker.http().importUser("root", "secret", "administrator");
        broker.http("root", "secret").delete("/api/users/guest");

        broker.restart();

        assertRefused("guest", "guest");
    }

    @Test
    void onlyAnAdministratorManagesUsers() throws Exception {
        broker.http().user("ann", "secret");
        var promotion = Map.of("password", "secret", "tags", "administrator");

        assertThat(broker.http("ann", "secret")
                        .send("PUT", "/api/users/ann", promotion)
                        .statusCode())
                .isEqualTo(401);
        assertThat(broker.http("guest", "wrong")
                        .send("PUT", "/api/users/ann", promotion)
                        .statusCode())
                .isEqualTo(401);

        broker.http().put("/api/users/ann", promotion);
        assertThat(broker.http("ann", "secret").status("/api/users")).isEqualTo(200);
    }

    @Test
    void loopbackClientMayComeWithoutCredentials() throws Exception {
        var raw = broker.socket().greet();

        raw.startOk(Map.of(), "ANONYMOUS", "");

        raw.expect(AMQP.Connection.Tune.class);
    }

    private void assertLogsIn(String user, String password) throws Exception {
        assertThat(broker.client(user, password, "/").attempt(other -> other.queue("q")))
                .isEqualTo("ok");
    }

    private void assertRefused(String user, String password) {
        assertThatThrownBy(() -> broker.client(user, password, "/")).isInstanceOf(AuthenticationFailureException.class);
    }

    @Test
    void aUserIsNotStrippedOfTagsByARequestThatHasNone() throws Exception {
        broker.http().put("/api/users/ann", Map.of("password", "secret", "administrator", true));

        var refused = broker.http().send("PUT", "/api/users/ann", Map.of("password", "other"));

        assertThat(refused.refusal()).isEqualTo("400 tags_not_present");
        assertThat(broker.http("ann", "secret").status("/api/users")).isEqualTo(200);
    }
}
