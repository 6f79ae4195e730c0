package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.rabbitmq.client.AuthenticationFailureException;
import dev.braidmq.broker.fixture.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;

/** What must never reach the log or the disk. */
class SecretsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithApi.PROTOCOLS);

    private static final String PASSWORD = "correct-horse";
    private static final String TYPO = "correct-hoarse";

    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.braidmq");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final AppenderBase<ILoggingEvent> capture = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            lines.add(event.getFormattedMessage());
            lines.add(ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
    };

    @BeforeEach
    void captureEveryLevel() {
        capture.start();
        logger.addAppender(capture);
        logger.setLevel(Level.TRACE);
    }

    @AfterEach
    void stopCapturing() {
        logger.setLevel(null);
        logger.detachAppender(capture);
    }

    @Test
    void passwordsStayOutOfTheLogAndTheDataFolder() throws Exception {
        broker.fromScratch().set("default-user", "root").set("default-pass", PASSWORD);
        var http = broker.http("root", PASSWORD);
        http.put("/api/users/ann", Map.of("password", PASSWORD, "tags", ""));
        http.permit("ann", "/", ".*", ".*", ".*");
        broker.client("ann", PASSWORD, "/");

        assertThatThrownBy(() -> broker.client("ann", TYPO, "/")).isInstanceOf(AuthenticationFailureException.class);
        assertThat(broker.http("ann", TYPO).status("/api/users")).isEqualTo(401);
        assertThat(http.send("PUT", "/api/users/bob", List.of(PASSWORD)).body()).doesNotContain(PASSWORD);
        assertThat(http.send("GET", "/api/users/ann", null).body())
                .contains("ann")
                .doesNotContain(PASSWORD);
        for (var mechanism : List.of("PLAIN", "AMQPLAIN", "UNKNOWN")) {
            var raw = broker.socket().greet();
            raw.startOk(Map.of(), mechanism, PASSWORD);
            assertThat(raw.awaitClose()).doesNotContain(PASSWORD);
        }
        broker.stop();

        var basicAuth = Base64.getEncoder().encodeToString(bytes("root:" + PASSWORD));
        assertThat(String.join("\n", lines)).contains("ann").doesNotContain(PASSWORD, TYPO, basicAuth);
        try (var paths = Files.walk(broker.dataDir())) {
            for (var file : paths.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1).contains(PASSWORD))
                        .as("%s holds the password", file)
                        .isFalse();
            }
        }
    }

    @Test
    void controlCharactersFromClientsAreNotLoggedRaw() throws Exception {
        var name = "odd\u001b[2J\nname";

        assertThatThrownBy(() -> broker.client(name, "wrong", "/")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> broker.client("guest", "guest", name)).isInstanceOf(IOException.class);
        assertThat(broker.client().hasQueue(name)).isFalse();
        broker.stop();

        assertThat(String.join("\n", lines)).contains("odd").doesNotContain("\u001b", "\nname");
    }
}
