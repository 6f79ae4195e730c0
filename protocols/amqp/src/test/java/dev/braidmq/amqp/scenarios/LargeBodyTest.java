package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Bodies that span many frames, on every path that a body can take. */
class LargeBodyTest extends WithAmqp {
    private static final int SMALLEST_FRAME_MAX = 4096;
    private static final byte[] LARGE = noise(3 * MIB + 1);

    @Test
    void bodiesUpToTheLimitCrossTheSmallestFramesBothWays() throws Exception {
        var factory = broker.factory();
        factory.setRequestedFrameMax(SMALLEST_FRAME_MAX);
        var sender = broker.client(factory);
        assertThat(sender.connection().getFrameMax()).isEqualTo(SMALLEST_FRAME_MAX);
        sender.queue("q");
        var receiver = broker.socket().open(SMALLEST_FRAME_MAX, 0);
        receiver.consume("q", true);

        for (int size : new int[] {0, 1, 4087, 4088, 4089, 2 * 4088, 65_536, MIB - 1, MIB, MIB + 1, 16 * MIB}) {
            var body = noise(size);
            sender.publish("", "q", PERSISTENT, body);

            receiver.expect(AMQP.Basic.Deliver.class);
            assertThat(receiver.readContent().body()).as("%d bytes", size).isEqualTo(ByteBuffer.wrap(body));
        }
    }

    @Test
    void largeBodyKeepsItsPlaceAmongSmallOnesInEveryQueueAfterARestart() throws Exception {
        client.boundQueue("q", "amq.fanout", "");
        client.queue("s", Map.of("x-queue-type", "stream"));
        channel.queueBind("s", "amq.fanout", "");
        var bodies = List.of(noise(5), LARGE, noise(6));
        for (var body : bodies) {
            client.publish("amq.fanout", "", PERSISTENT, body);
        }

        restart();

        for (var inbox : List.of(client.consume("q"), client.consume("s", 3, Map.of("x-stream-offset", "first")))) {
            for (var body : bodies) {
                assertThat(inbox.next().getBody()).isEqualTo(body);
            }
        }
    }

    @Test
    void unroutableLargeBodyIsReturnedWhole() throws Exception {
        client.publish("", "nowhere", PERSISTENT, LARGE);

        assertThat(client.returns())
                .singleElement()
                .satisfies(back -> assertThat(back.getBody()).isEqualTo(LARGE));
    }

    @Test
    void unroutableLargeBodyOfATransactionIsReturnedWhole() throws Exception {
        channel.txSelect();
        channel.basicPublish("", "nowhere", true, PERSISTENT, LARGE);
        channel.txCommit();

        assertThat(client.returns())
                .singleElement()
                .satisfies(back -> assertThat(back.getBody()).isEqualTo(LARGE));
    }

    @Test
    void largeBodyIsRequeuedAndDeadLetteredWhole() throws Exception {
        client.deadLettering("q", Map.of());
        client.publish("", "q", PERSISTENT, LARGE);
        client.requeue(client.get("q"));
        var again = client.get("q");
        assertThat(again.getBody()).isEqualTo(LARGE);
        client.reject(again);
        client.awaitCount("dead", 1);
        channel.queueDelete("q");

        restart();

        assertThat(client.get("dead").getBody()).isEqualTo(LARGE);
    }

    @Test
    void largeBodyIsDelayedWhole() throws Exception {
        channel.exchangeDeclare("later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
        client.boundQueue("q", "later", "");
        client.publish("later", "", withHeaders(Map.of("x-delay", 1000)), LARGE);

        restart();
        broker.advance(ofSeconds(2));

        assertThat(client.get("q").getBody()).isEqualTo(LARGE);
    }

    @Test
    void largeRequestAndReplyTravelByDirectReplyTo() throws Exception {
        var replyTo = "amq.rabbitmq.reply-to";
        client.queue("requests");
        var replies = client.consumeWithoutAcks(replyTo);
        client.publish("", "requests", PERSISTENT.builder().replyTo(replyTo).build(), LARGE);

        var server = broker.client();
        var request = server.get("requests");
        server.publish("", request.getProperties().getReplyTo(), PERSISTENT, request.getBody());

        assertThat(replies.next().getBody()).isEqualTo(LARGE);
    }

    @Test
    void halfSentBodyHoldsUpNobodyAndIsNeverDelivered() throws Exception {
        client.queue("q");
        var slow = broker.rawClient();
        slow.announce("q", new byte[2], 4 * MIB);
        for (int i = 0; i < 30; i++) {
            slow.write(frame(AMQP.FRAME_BODY, 1, new byte[100_000]));
        }
        slow.send(2, new AMQP.Channel.Open.Builder().build());
        slow.expect(AMQP.Channel.OpenOk.class);

        client.publish("", "q", PERSISTENT, LARGE);
        slow.close();
        restart();

        assertThat(client.count("q")).isEqualTo(1);
        assertThat(client.get("q").getBody()).isEqualTo(LARGE);
    }

    @Test
    void bodiesOnTwoChannelsMayInterleave() throws Exception {
        client.queue("q");
        var raw = broker.rawClient();
        raw.send(2, new AMQP.Channel.Open.Builder().build());
        raw.expect(AMQP.Channel.OpenOk.class);
        var chunks = Map.of(1, "a".repeat(100_000), 2, "b".repeat(100_000));
        for (int number : chunks.keySet()) {
            raw.announce(number, "q", new byte[2], 2_000_000);
        }

        for (int i = 0; i < 40; i++) {
            int number = 1 + i % 2;
            raw.write(frame(AMQP.FRAME_BODY, number, bytes(chunks.get(number))));
        }

        assertThat(client.drain("q", 2)).containsExactlyInAnyOrder("a".repeat(2_000_000), "b".repeat(2_000_000));
    }
}
