package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static dev.braidmq.broker.fixture.RawClient.payload;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Clients that do not read, and a disk that cannot take more. */
class BackPressureTest extends WithAmqp {
    private static final int COUNT = 1000;
    private static final int BODY_BYTES = 32 * 1024;

    @BeforeEach
    void declare() throws Exception {
        client.queue("q");
    }

    @Test
    void messagesStayReadyWhileAConsumerDoesNotReadAndFlowWhenItDoes() throws Exception {
        var stalled = broker.rawClient();
        stalled.consume("q", true);

        publishBacklog();

        assertMostStayReady();
        for (int i = 0; i < COUNT; i++) {
            stalled.expect(AMQP.Basic.Deliver.class);
            assertThat(stalled.readContent().body().getInt()).isEqualTo(i);
        }
    }

    @Test
    void otherConsumersGetWhatAStalledOneCannotTake() throws Exception {
        publishBacklog();
        var stalled = broker.rawClient();
        stalled.consume("q", false);
        assertMostStayReady();

        var inbox = client.consumeWithoutAcks("q");
        client.awaitCount("q", 0);
        stalled.close();

        var numbers = new HashSet<Integer>();
        for (int i = 0; i < COUNT; i++) {
            numbers.add(ByteBuffer.wrap(inbox.next().getBody()).getInt());
        }
        assertThat(numbers).hasSize(COUNT);
    }

    @Test
    void getsWhoseAnswersAreNotReadAreHeldBackToo() throws Exception {
        publishBacklog();
        var stalled = broker.rawClient();
        var get = frame(
                AMQP.FRAME_METHOD,
                1,
                payload(new AMQP.Basic.Get.Builder().queue("q").noAck().build()));

        stalled.write(join(Collections.nCopies(COUNT, get).toArray(byte[][]::new)));

        assertMostStayReady();
        for (int i = 0; i < COUNT; i++) {
            stalled.expect(AMQP.Basic.GetOk.class);
            assertThat(stalled.readContent().body().getInt()).isEqualTo(i);
        }
    }

    @Test
    void lowDiskBlocksPublishersAndStillHearsTheirAcks() throws Exception {
        client.fill("q", "a", "b");
        broker.set("disk-free-min", 1L << 60);
        restart();
        var blocked = new CompletableFuture<String>();
        client.connection().addBlockedListener(blocked::complete, () -> {});
        var inbox = client.consume("q", 1, Map.of());
        var first = inbox.next();

        client.sibling().channel().basicPublish("", "q", PERSISTENT, bytes("held back"));
        assertThat(blocked.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).contains("disk");
        client.ack(first);

        assertThat(inbox.take(1)).containsExactly("b");
        assertThat(broker.client().count("q")).isZero();
        broker.stop();
    }

    @Test
    void lowDiskKeepsAnAckBehindItsChannelsUnconfirmedPublish() throws Exception {
        client.queue("out");
        client.fill("q", "a");
        broker.set("disk-free-min", 1L << 60);
        restart();
        var forwarder = client.connection().createChannel();

        var got = forwarder.basicGet("q", false);
        forwarder.basicPublish("", "out", PERSISTENT, got.getBody());
        forwarder.basicAck(got.getEnvelope().getDeliveryTag(), false);
        client.sync();
        broker.set("disk-free-min", 0);
        restart();

        assertThat(client.count("q") + client.count("out")).isEqualTo(1);
    }

    @Test
    void aReplyThatItsClientHasNoRoomForIsNotConfirmed() throws Exception {
        var requester = broker.rawClient();
        requester.consume("amq.rabbitmq.reply-to", true);
        byte[] replyTo = join(new byte[] {2, 0, 21}, bytes("amq.rabbitmq.reply-to"));
        requester.announce("q", replyTo, 0);
        client.awaitCount("q", 1);
        String address = client.get("q").getProperties().getReplyTo();

        int confirmed = 0;
        while (confirmed < COUNT && client.offer("", address, PERSISTENT, new byte[100_000])) {
            confirmed++;
        }

        assertThat(confirmed).isBetween(1, COUNT - 1);
        for (int i = 0; i < confirmed; i++) {
            requester.expect(AMQP.Basic.Deliver.class);
            assertThat(requester.readContent().body().remaining()).isEqualTo(100_000);
        }
    }

    private void publishBacklog() throws Exception {
        channel.confirmSelect();
        for (int i = 0; i < COUNT; i++) {
            channel.basicPublish(
                    "",
                    "q",
                    PERSISTENT,
                    ByteBuffer.allocate(BODY_BYTES).putInt(i).array());
        }
        channel.waitForConfirmsOrDie(PATIENCE_MILLIS);
    }

    /** Another client does many rounds of work, which gives the broker every chance to send more. */
    private void assertMostStayReady() throws Exception {
        eventually(() -> assertThat(client.count("q")).isLessThan(COUNT));
        client.queue("other");
        for (var body : numbers(0, 100)) {
            client.fill("other", body);
            assertThat(client.drain("other")).containsExactly(body);
        }
        assertThat(client.count("q")).isGreaterThan(COUNT / 2);
    }
}
