package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits that have no setting, and their refusals. */
class FixedLimitsTest extends WithAmqp {
    private static final int MAX_UNACKNOWLEDGED = 65_535;

    @Test
    void channelWithTooManyUnacknowledgedMessagesGetsNoMore() throws Exception {
        client.queue("q");
        client.fill("q", Collections.nCopies(MAX_UNACKNOWLEDGED + 2, ""));
        var holder = client.sibling();

        holder.consume("q").take(MAX_UNACKNOWLEDGED);

        assertThat(holder.count("q")).isEqualTo(2);
        assertThatThrownBy(() -> holder.get("q")).isInstanceOf(IOException.class);
        assertThat(holder.awaitClose()).startsWith("channel 406 PRECONDITION_FAILED");
    }

    @Test
    void transactionBeyondItsCapIsRefusedWholeAndGivesItsRoomBack() throws Exception {
        client.queue("q");

        assertThat(commitWithLargeHeaders(170)).startsWith("channel 406 PRECONDITION_FAILED - transaction too large");
        assertThat(client.count("q")).isZero();

        assertThat(commitWithLargeHeaders(160)).isEqualTo("ok");
        assertThat(client.count("q")).isEqualTo(160);
    }

    @Test
    void tooManyUnfinishedMessagesCloseTheConnection() throws Exception {
        var raw = broker.rawClient();
        for (int number = 2; number <= 50; number++) {
            raw.send(number, new AMQP.Channel.Open.Builder().build());
            raw.expect(AMQP.Channel.OpenOk.class);
        }

        for (int number = 1; number <= 50; number++) {
            raw.announce(number, "q", new byte[2], 100_001);
            raw.write(frame(AMQP.FRAME_BODY, number, new byte[100_000]));
        }

        assertThat(raw.awaitClose()).startsWith("connection 506 RESOURCE_ERROR");
        client.sync();
    }

    @ParameterizedTest
    @ValueSource(strings = {"x-message-ttl", "x-expires"})
    void timesBeyondTenYearsAreRefused(String argument) throws Exception {
        long tenYears = ofDays(3650).toMillis();

        assertThat(client.attempt(other -> other.queue("q", Map.of(argument, tenYears + 1))))
                .startsWith("channel 406 PRECONDITION_FAILED");
        assertThat(client.attempt(other -> other.queue("q", Map.of(argument, tenYears))))
                .isEqualTo("ok");
    }

    @Test
    void hoardersOfUnfinishedMessagesLeaveANewcomerRoomForSeveral() throws Exception {
        client.queue("q");
        for (int hoarders = 0; hoarders < 6; hoarders++) {
            assertThat(leaveUnfinished(41)).isInstanceOf(AMQP.Channel.OpenOk.class);
        }

        assertThat(leaveUnfinished(41)).isInstanceOf(AMQP.Connection.Close.class);
        assertThat(leaveUnfinished(5)).isInstanceOf(AMQP.Channel.OpenOk.class);
    }

    @Test
    void hoardersOfTransactionsLeaveANewcomerANormalOne() throws Exception {
        client.queue("q");
        var properties = withHeaders(Map.of("padding", new byte[100_000]));
        for (int count : new int[] {160, 160, 50}) {
            var hoarder = broker.client().channel();
            hoarder.txSelect();
            for (int i = 0; i < count; i++) {
                hoarder.basicPublish("", "q", properties, new byte[1]);
            }
            hoarder.basicQos(0);
        }

        assertThat(commitWithLargeHeaders(20)).startsWith("channel 406 PRECONDITION_FAILED - transaction too large");
        assertThat(commitWithLargeHeaders(7)).isEqualTo("ok");
    }

    /** Begins so many messages of 100 kB on a new connection, and returns the answer to one more request. */
    private Method leaveUnfinished(int count) throws IOException {
        // One header, with no name, whose value is that many bytes.
        var properties = ByteBuffer.allocate(100_012).putShort((short) 0x2000).putInt(100_006);
        properties.put((byte) 0).put((byte) 'x').putInt(100_000);
        var raw = broker.rawClient();
        for (int number = 2; number <= count; number++) {
            raw.send(number, new AMQP.Channel.Open.Builder().build());
            raw.expect(AMQP.Channel.OpenOk.class);
        }
        for (int number = 1; number <= count; number++) {
            raw.announce(number, "q", properties.array(), 1);
        }
        raw.send(count + 1, new AMQP.Channel.Open.Builder().build());
        return raw.readMethod();
    }

    private String commitWithLargeHeaders(int count) throws Exception {
        var properties = withHeaders(Map.of("padding", new byte[100_000]));
        return client.attempt(other -> {
            other.channel().txSelect();
            for (int i = 0; i < count; i++) {
                other.channel().basicPublish("", "q", properties, new byte[0]);
            }
            other.channel().txCommit();
        });
    }
}
