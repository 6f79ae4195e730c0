package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import org.junit.jupiter.api.Test;

/** A client that goes without a word leaves nothing behind. */
class VanishingTest extends WithGrpc {
    @Test
    void aConnectionEndsThoughItsLastAnswerWaitsForTheClientsWindow() throws Exception {
        var noWindow = frame(4, 0, 0, "\0\4\0\0\0\0");
        var headers = header(":method", "POST")
                + header(":scheme", "http")
                + header(":path", "/apache.rocketmq.v2.MessagingService/Heartbeat")
                + header(":authority", "braid")
                + header("content-type", "application/grpc")
                + header("te", "trailers")
                + header("x-mq-client-id", "c");
        var call =
                "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + noWindow + frame(1, 4, 1, headers) + frame(0, 1, 1, "\0\0\0\0\0");
        try (var socket = new Socket(port().getAddress(), port().getPort())) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(call.getBytes(ISO_8859_1));
            socket.shutdownOutput();

            assertThat(socket.getInputStream())
                    .asString(ISO_8859_1)
                    .isNotEmpty()
                    .doesNotContain("OK");
        }
    }

    private static String header(String name, String value) {
        return "\0" + (char) name.length() + name + (char) value.length() + value;
    }

    private static String frame(int type, int flags, int stream, String payload) {
        return "\0\0" + (char) payload.length() + (char) type + (char) flags + "\0\0\0" + (char) stream + payload;
    }
}
