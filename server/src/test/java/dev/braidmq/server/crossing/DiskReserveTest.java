package dev.braidmq.server.crossing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braidmq.rocketmq.scenarios.RemotingSocket;
import dev.braidmq.rocketmq.scenarios.Requests;
import java.io.DataOutputStream;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import javax.net.SocketFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What each protocol's client is told once declarations have taken their share of the disk's reserve. */
class DiskReserveTest extends WithAllClients {
    private static final String REASON = "what is left is kept for consuming and deleting";

    private Throwable refusal;

    @BeforeEach
    void declareUntilRefused() throws Exception {
        amqp().queue("q");
        amqp().fill("q", "a", "b");
        broker.nsqHttp().post("/topic/create?topic=t", null);
        broker.leaveFree(64 << 20);
        for (int noteBytes : new int[] {50_000, 0}) {
            var channel = broker.client().channel();
            refusal = catchThrowable(() -> {
                for (int i = 0; i < 1000; i++) {
                    channel.queueDeclare(
                            noteBytes + "." + i, true, false, false, Map.of("note", "x".repeat(noteBytes)));
                }
            });
        }
    }

    @Test
    void amqpLosesOnlyItsChannelAndGoesOnConsumingAndDeleting() throws Exception {
        assertThat(refusal)
                .cause()
                .hasMessageContainingAll("reply-code=406", "no disk space for another queue", REASON);

        var newcomer = broker.client();
        newcomer.queue("q");
        assertThat(newcomer.drain("q")).containsExactly("a", "b");
        newcomer.channel().queueDelete("50000.0");
        newcomer.queue("in its place");
    }

    @Test
    void aLargeBodyThatIsStillArrivingIsRefusedAndGivesItsSpaceBack() throws Exception {
        broker.leaveFree(1L << 40);
        try (var socket = new Socket()) {
            socket.connect(broker.address("nsq"));
            socket.setSoTimeout(15_000);
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeBytes("  V2PUB t\n");
            out.writeInt(600_000);
            out.write(new byte[300_000]);
            inTime(() -> assertThat(stagedBytes()).isPositive());
            broker.leaveFree(0);

            out.write(new byte[300_000]);

            assertThat(socket.getInputStream().readAllBytes()).asString().contains("E_PUB_FAILED");
        }
        assertThat(stagedBytes()).isZero();
    }

    @Test
    void theOtherProtocolsAndImportsAreRefusedInTheirOwnWords() throws Exception {
        var topic = broker.nsqHttp().send("POST", "/topic/create?topic=new", null);
        assertThat(topic.statusCode()).isEqualTo(503);
        assertThat(topic.body()).contains("DISK_FULL", REASON);

        try (var socket = new RemotingSocket(SocketFactory.getDefault(), broker.address("rocketmq"))) {
            assertThat(socket.ask(Requests.createTopic("new", 4)).getRemark()).contains(REASON);
        }

        var queues = List.of(
                Map.of("vhost", "/", "name", "one", "durable", true),
                Map.of("vhost", "/", "name", "two", "durable", true));
        assertThat(broker.http()
                        .send("POST", "/api/definitions", Map.of("queues", queues))
                        .refusal())
                .startsWith("503")
                .contains("low on disk space");
        assertThat(broker.http().status("/api/queues/%2F/one")).isEqualTo(404);
        broker.http().policy("^0", Map.of("expires", 100));
    }

    private long stagedBytes() throws Exception {
        return broker.http().get("/api/braid/v1/space").get("staged_bytes").asLong();
    }
}
