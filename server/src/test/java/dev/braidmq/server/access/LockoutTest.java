package dev.braidmq.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nothing leaves a broker that nobody can enter or administer. */
class LockoutTest {
    private static final String LAST = "400 that would leave no administrator who can log in";

    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void aFirstStartBeyondLoopbackNeedsAUserAndLeavesTheFolderNew() throws Exception {
        assertRefusedBeyondLoopback();
        assertRefusedBeyondLoopback("definitions", definitions("\"vhosts\": [{\"name\": \"shop\"}]"));
        assertRefusedBeyondLoopback("default-user", "guest", "default-pass", "guest");

        startBeyondLoopback("default-user", "ops", "default-pass", "secret");

        var ops = broker.http("ops", "secret");
        assertThat(ops.get("/api/users").findValuesAsText("name")).containsExactly("ops");
        assertThat(ops.get("/api/vhosts").findValuesAsText("name")).containsExactly("/");
    }

    @Test
    void aFolderWithOnlyGuestGetsTheDefaultUserWhenItGoesBeyondLoopback() throws Exception {
        broker.http().vhost("shop");
        broker.client("guest", "guest", "shop").queue("orders");
        broker.stop();
        assertRefusedBeyondLoopback();

        startBeyondLoopback("default-user", "ops", "default-pass", "secret");
        startBeyondLoopback();

        assertThat(broker.client("ops", "secret", "shop").hasQueue("orders")).isTrue();
        assertThat(broker.http("ops", "secret").status("/api/users")).isEqualTo(200);
    }

    @Test
    void allowAnonymousOrAUserInTheDefinitionsLetsItStart() throws Exception {
        assertRefusedBeyondLoopback();
        startBeyondLoopback("allow-anonymous", "loopback");
        startBeyondLoopback("allow-anonymous", "true");
        assertRefusedBeyondLoopback();

        String ann = "{\"name\": \"ann\", \"password_hash\": \"%s\", \"tags\": \"administrator\"}";
        startBeyondLoopback(
                "definitions", definitions("\"users\": [" + ann.formatted(Http.saltedHash("SHA-256", "secret")) + "]"));

        assertThat(broker.http("ann", "secret").status("/api/users")).isEqualTo(200);
    }

    @Test
    void theLastAdministratorKeepsTheTagAndAPassword() throws Exception {
        var http = broker.http();
        http.put("/api/users/locked", Map.of("password_hash", "", "tags", "administrator"));
        var demoted =
                Map.of("name", "guest", "password_hash", Http.saltedHash("SHA-256", "guest"), "tags", "management");
        var file = Map.of("users", List.of(demoted), "vhosts", List.of(Map.of("name", "shop")));

        assertThat(List.of(
                        http.send("DELETE", "/api/users/guest", null),
                        http.send("PUT", "/api/users/guest", Map.of("tags", "management")),
                        http.send("PUT", "/api/users/guest", Map.of("password", "new", "tags", "", "secret_key", "k")),
                        http.send("PUT", "/api/users/guest", Map.of("password", "", "tags", "administrator")),
                        http.send("POST", "/api/definitions", file)))
                .allSatisfy(
                        answer -> assertThat(answer.refusal()).startsWith(LAST).contains("'guest'"));

        assertThat(http.get("/api/users/guest").path("tags")).hasToString("[\"administrator\"]");
        assertThat(http.status("/api/vhosts/shop")).isEqualTo(404);
    }

    @Test
    void anImportMayHandTheTagOnButNotTakeItFromAll() throws Exception {
        broker.http().importUser("ann", "secret", "administrator");
        var both = List.of(user("guest", ""), user("ann", ""));
        assertThat(broker.http()
                        .send("POST", "/api/definitions", Map.of("users", both))
                        .refusal())
                .startsWith(LAST);

        broker.http()
                .post(
                        "/api/definitions",
                        Map.of("users", List.of(both.get(0), both.get(1), user("bob", "administrator"))));

        assertThat(broker.http("ann", "secret").status("/api/users")).isEqualTo(401);
        assertThat(broker.http("bob", "secret")
                        .send("DELETE", "/api/users/bob", null)
                        .refusal())
                .startsWith(LAST);
    }

    private static Map<String, String> user(String name, String tags) {
        return Map.of("name", name, "password_hash", Http.saltedHash("SHA-256", "secret"), "tags", tags);
    }

    private String definitions(String content) throws IOException {
        return Files.writeString(broker.dataDir().resolveSibling("definitions.json"), "{" + content + "}")
                .toString();
    }

    private void assertRefusedBeyondLoopback(String... settings) {
        assertThatThrownBy(() -> startBeyondLoopback(settings))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("nobody could log in", "BRAID_DEFAULT_USER", "--allow-anonymous loopback");
    }

    /** Starts and stops. Every port is off, so nothing really listens. */
    private void startBeyondLoopback(String... settings) throws StartupException {
        Map<String, String> values = Server.SETTINGS.everyPort("off");
        values.put("data-dir", broker.dataDir().toString());
        values.put("bind", "0.0.0.0");
        for (int i = 0; i < settings.length; i += 2) {
            values.put(settings[i], settings[i + 1]);
        }
        Server.start(Server.SETTINGS.of(values)).close();
    }
}
