package dev.braidmq.server.lifecycle;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An Error in a socket's handler may have left a command half done, so it stops the broker and not just the connection. */
class FatalErrorTest {
    @RegisterExtension
    final TestBroker fixture = new TestBroker(Server.PROTOCOLS);

    @ParameterizedTest
    @CsvSource({
        "redis, RedisConnection, RPUSH jobs a|",
        "nsq-http, HttpConnection, POST /pub?topic=jobs HTTP/1.1|Host: localhost|Content-Length: 1||a"
    })
    void anErrorWhileARequestIsHandledStopsTheBroker(String listener, String handler, String request) throws Exception {
        var error = new InternalError("in a command");
        InstantSource failing = () -> {
            if (isWithin(handler)) {
                throw error;
            }
            return Instant.now();
        };
        fixture.running();
        fixture.stop();

        try (var broker = Server.start(fixture.settings(), failing);
                var socket = new Socket()) {
            socket.connect(broker.addresses().get(listener));
            socket.getOutputStream().write(request.replace("|", "\r\n").getBytes(ISO_8859_1));

            assertThat(broker.stopped())
                    .failsWithin(Duration.ofMillis(PATIENCE_MILLIS))
                    .withThrowableThat()
                    .withCause(error);
        }
    }

    private static boolean isWithin(String handler) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(handler)
                        && frame.getMethodName().matches("decode|answer")));
    }
}
