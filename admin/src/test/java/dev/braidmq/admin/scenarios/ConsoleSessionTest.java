package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The console's files and logins, as a browser meets them. */
class ConsoleSessionTest extends WithApi {
    private static final String CONSOLE = "X-Braid-Console: 1";
    private static final String WHO = "GET " + OWN + "/session HTTP/1.1";

    @Test
    void theFilesAndLibrariesAreServedUnderAStrictPolicy() throws Exception {
        var page = raw("GET / HTTP/1.1");
        assertThat(page).startsWith("HTTP/1.1 200").contains("default-src 'none'", "frame-ancestors 'none'");
        assertThat(page).doesNotContain("unsafe-");
        for (var file : new String[] {"preact.js", "htm.js", "uplot.js", "uplot.css"}) {
            assertThat(api().status("/console/lib/" + file)).as(file).isEqualTo(200);
        }
        assertThat(raw("GET /console/lib/hooks.js HTTP/1.1")).contains("text/javascript", "from\"./preact.js\"");
        assertThat(raw("GET / HTTP/1.1", "If-None-Match: " + header(page, "etag")))
                .startsWith("HTTP/1.1 304");
        for (var path : new String[] {"none.js", "..%2FAssets.class", "..%2F..%2Foperations/openapi.yaml", "core"}) {
            assertThat(raw("GET /console/" + path + " HTTP/1.1")).as(path).startsWith("HTTP/1.1 404");
        }
    }

    @Test
    void theCookieCountsOnlyBesideTheHeaderAndUntilLoggingOut() throws Exception {
        assertThat(header(logIn("guest", "guest"), "set-cookie")).contains("HttpOnly", "SameSite=Strict");
        var cookie = cookieOf("guest", "guest");
        client.queue("q");
        var purge = "POST " + OWN + "/queues/%2F/q/purge HTTP/1.1";

        assertThat(raw(purge, cookie, CONSOLE)).startsWith("HTTP/1.1 200");
        assertThat(raw(purge, cookie)).startsWith("HTTP/1.1 401");
        assertThat(raw(purge, cookie, CONSOLE, "Sec-Fetch-Site: same-site")).startsWith("HTTP/1.1 403");
        assertThat(raw("OPTIONS /api/users/x HTTP/1.1", "Origin: http://elsewhere"))
                .doesNotContainIgnoringCase("access-control");

        raw("DELETE " + OWN + "/session HTTP/1.1", cookie, CONSOLE);
        assertThat(raw(WHO, cookie, CONSOLE, asGuest())).startsWith("HTTP/1.1 401");
    }

    @Test
    void theConsoleLearnsWhetherItsSamplesNeedCredentials() throws Exception {
        assertThat(broker.http().get(OWN + "/session").path("serves_anonymous")).hasToString("true");
        var cookie = cookieOf("guest", "guest");

        broker.http().importUser("guest", "its own", "administrator");

        assertThat(broker.http("guest", "its own").get(OWN + "/session").path("serves_anonymous"))
                .hasToString("false");
        assertThat(raw(WHO, cookie, CONSOLE)).startsWith("HTTP/1.1 401");
        assertThat(logIn("guest", "guest")).contains("once the broker is secured");
    }

    @Test
    void theBrowserIsNeverAskedForBasicCredentials() throws Exception {
        api().importUser("ann", "secret", "management");
        api().importUser("bot", "secret", "");

        assertThat(logIn("ann", "wrong")).startsWith("HTTP/1.1 401").doesNotContain("Basic", "set-cookie");
        assertThat(logIn("bot", "secret")).startsWith("HTTP/1.1 403").doesNotContain("set-cookie");
        assertThat(raw("GET /api/queues HTTP/1.1", CONSOLE))
                .startsWith("HTTP/1.1 401")
                .doesNotContain("Basic");
        assertThat(raw("GET /api/users HTTP/1.1", CONSOLE, cookieOf("ann", "secret")))
                .startsWith("HTTP/1.1 403")
                .contains("administrator")
                .doesNotContain("Basic");
    }

    @Test
    void aNewPasswordOrDeletingTheUserEndsALogin() throws Exception {
        api().importUser("ann", "secret", "management");
        var first = cookieOf("ann", "secret");
        api().put("/api/users/ann", Map.of("tags", "monitoring"));
        assertThat(isLoggedIn(first)).isTrue();

        api().importUser("ann", "another", "management");
        assertThat(isLoggedIn(first)).isFalse();

        var second = cookieOf("ann", "another");
        api().delete("/api/users/ann");
        assertThat(isLoggedIn(second)).isFalse();
    }

    @Test
    void aLoginEndsEvenIfItsUserComesBackWithTheSameHash() throws Exception {
        api().importUser("ann", "secret", "management");
        var cookie = cookieOf("ann", "secret");
        var stored = api().get("/api/users/ann");

        api().delete("/api/users/ann");
        api().send("PUT", "/api/users/ann", stored);

        assertThat(isLoggedIn(cookieOf("ann", "secret"))).isTrue();
        assertThat(isLoggedIn(cookie)).isFalse();
    }

    @Test
    void loginsAreBoundedInTimeAndNumber() throws Exception {
        var idle = cookieOf("guest", "guest");
        var busy = cookieOf("guest", "guest");
        for (int step = 1; step <= 15; step++) {
            broker.advance(Duration.ofMinutes(50));
            assertThat(isLoggedIn(busy)).as("step " + step).isEqualTo(step < 15);
            if (step == 2) {
                assertThat(isLoggedIn(idle)).isFalse();
            }
        }

        api().importUser("ann", "secret", "management");
        var others = cookieOf("ann", "secret");
        var oldest = cookieOf("guest", "guest");
        for (int more = 0; more < 32; more++) {
            cookieOf("guest", "guest");
        }
        assertThat(isLoggedIn(oldest)).isFalse();
        assertThat(isLoggedIn(others)).isTrue();
    }

    @Test
    void aNameThatPointsAtLoopbackGetsNoneOfItsTrust() throws Exception {
        api().importUser("ann", "secret", "management");
        var rebound = "Host: localhost.example:15672";

        assertThat(logIn("guest", "guest", rebound)).startsWith("HTTP/1.1 401").contains("own host");
        assertThat(raw("GET /api/queues HTTP/1.1", asGuest(), rebound)).startsWith("HTTP/1.1 401");
        assertThat(raw("GET /metrics HTTP/1.1", rebound)).startsWith("HTTP/1.1 401");
        assertThat(logIn("ann", "secret", rebound)).startsWith("HTTP/1.1 204");
        assertThat(logIn("guest", "guest", "Host: [::1]:15672")).startsWith("HTTP/1.1 204");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aLoginLastsAsLongWhenTheClockIsSet(int direction) throws Exception {
        var cookie = cookieOf("guest", "guest");

        broker.clock().step(Duration.ofHours(2L * direction));
        assertThat(isLoggedIn(cookie)).isTrue();

        broker.advance(Duration.ofMinutes(61));
        assertThat(isLoggedIn(cookie)).isFalse();
    }

    private String logIn(String user, String password) throws IOException {
        return logIn(user, password, "Host: localhost");
    }

    private String logIn(String user, String password, String host) throws IOException {
        var body = "{\"username\":\"" + user + "\",\"password\":\"" + password + "\"}";
        var head = String.join("\r\n", "POST " + OWN + "/session HTTP/1.1", host, CONSOLE, "Connection: close");
        try (var socket = dial("http", head + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private String cookieOf(String user, String password) throws IOException {
        return "Cookie: " + header(logIn(user, password), "set-cookie").replaceFirst(";.*", "");
    }

    private boolean isLoggedIn(String cookie) throws IOException {
        return raw(WHO, cookie, CONSOLE).startsWith("HTTP/1.1 200");
    }

    private static String header(String answer, String name) {
        return answer.lines()
                .filter(line -> line.startsWith(name + ": "))
                .findFirst()
                .orElseThrow()
                .substring(name.length() + 2);
    }
}
