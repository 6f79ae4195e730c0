package dev.braidmq.server.cluster;

import static dev.braidmq.broker.fixture.HangingUp.exchange;
import static dev.braidmq.broker.fixture.HangingUp.httpPublish;
import static dev.braidmq.server.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.broker.fixture.HangingUp;
import dev.braidmq.server.fixture.TestCluster;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HalfCloseTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aFollowerPassesOnAllThatWasSentBeforeAHangUpAndAllTheReplies() throws Exception {
        cluster.start();
        var follower = cluster.followers().get(0);
        var redis = follower.address("redis");

        assertThat(exchange(redis, "RPUSH l a b\r\nLPOP l\r\nBLPOP other 0\r\n"))
                .isEqualTo(":2\r\n$1\r\na\r\n");
        assertThat(exchange(redis, ("RPUSH many " + "x".repeat(1000) + "\r\n").repeat(5000)))
                .endsWith(":5000\r\n");
        assertThat(exchange(follower.address("nsq-http"), httpPublish("m"))).endsWith("\r\n\r\nOK");
        assertThat(exchange(follower.address("http"), "GET /health HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 200");
        assertThat(exchange(
                        follower.address("http"),
                        "GET /api/queues HTTP/1.1\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\n\r\n"))
                .contains("\"name\":\"t\"");
        try (var peer = new RawPeer(follower.address("amqp")).start("guest", "guest")) {
            peer.attachSender(0, "by-header");
            peer.transfer(peer.delivery(0), RawPeer.message(new byte[1]));
            peer.hangUp();
            assertThat(peer.expect(Disposition.class).getState()).isInstanceOf(Accepted.class);
            peer.expectEndOfInput();
        }
        try (var unread = HangingUp.connect(redis)) {
            unread.getOutputStream().write("RPUSH unread a\r\n".repeat(1000).getBytes(ISO_8859_1));
        }

        eventually(() -> assertThat(exchange(redis, "LLEN unread\r\nINFO clients\r\n"))
                .startsWith(":1000\r\n")
                .contains("connected_clients:1\r\n"));
    }
}
