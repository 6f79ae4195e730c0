package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.braidmq.broker.fixture.Messages;
import dev.braidmq.broker.fixture.RawClient;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** Heartbeats, tuning, and channels that end and begin again. */
class ConnectionTest extends WithAmqp {
    @Test
    void heartbeatsKeepAnIdleClientAndASilentOneIsDropped() throws Exception {
        client.queue("q");
        client.fill("q", "m");
        var factory = broker.factory();
        factory.setRequestedHeartbeat(1);
        var idle = broker.client(factory);
        var silent = broker.socket().open(RawClient.DEFAULT_FRAME_MAX, 1);
        silent.consume("q", false);
        silent.expect(AMQP.Basic.Deliver.class);
        silent.readContent();

        assertThat(silent.readToEnd()).startsWith(frame(AMQP.FRAME_HEARTBEAT, 0, new byte[0]));

        assertThat(idle.drain("q", 1)).containsExactly("m*");
    }

    @Test
    void zeroForFrameMaxAndChannelMaxMeansTheBrokersLimits() throws Exception {
        client.queue("q");
        client.publish("", "q", PERSISTENT, noise(MIB));
        var raw = broker.socket().open(0, 0);

        raw.consume("q", true);

        raw.expect(AMQP.Basic.Deliver.class);
        assertThat(raw.readContent().body()).isEqualTo(ByteBuffer.wrap(noise(MIB)));
    }

    @Test
    void updateSecretIsAgreedTo() throws Exception {
        var raw = broker.rawClient();

        raw.send(0, new AMQImpl.Connection.UpdateSecret(LongStringHelper.asLongString("new"), "renewal"));

        raw.expect(AMQP.Connection.UpdateSecretOk.class);
    }

    @Test
    void nothingFollowsAChannelErrorAndItsNumberCanBeReused() throws Exception {
        client.queue("q");
        var raw = broker.rawClient();

        for (int round = 0; round < 10; round++) {
            raw.consume("q", false);
            for (int i = 0; i < 200; i++) {
                channel.basicPublish("", "q", PERSISTENT, new byte[500]);
            }
            assertThat(raw.expect(AMQP.Basic.Deliver.class).getDeliveryTag()).isEqualTo(1);
            raw.send(1, new AMQP.Basic.Ack.Builder().deliveryTag(1_000_000).build());
            Method next;
            do {
                raw.readContent();
                next = raw.readMethod();
            } while (next instanceof AMQP.Basic.Deliver);
            assertThat(Messages.refusal(next)).startsWith("channel 406 PRECONDITION_FAILED - unknown delivery tag");
            client.fill("q", "published while the channel closes");

            raw.send(1, new AMQP.Channel.CloseOk.Builder().build());
            raw.send(1, new AMQP.Channel.Open.Builder().build());
            raw.expect(AMQP.Channel.OpenOk.class);
        }

        client.awaitCount("q", 2010);
    }

    @Test
    void confirmsOfAFailedChannelNeverReachItsSuccessor() throws Exception {
        client.queue("q");
        var raw = broker.rawClient();
        raw.send(1, new AMQP.Confirm.Select.Builder().build());
        raw.expect(AMQP.Confirm.SelectOk.class);
        for (int i = 0; i < 100; i++) {
            raw.announce("q", new byte[2], 0);
        }

        raw.send(1, new AMQP.Basic.Get.Builder().queue("missing").build());
        Method next;
        do {
            next = raw.readMethod();
        } while (next instanceof AMQP.Basic.Ack);
        assertThat(Messages.refusal(next)).startsWith("channel 404");

        raw.send(1, new AMQP.Channel.CloseOk.Builder().build());
        raw.send(1, new AMQP.Channel.Open.Builder().build());
        raw.expect(AMQP.Channel.OpenOk.class);
        client.fill("q", "committed after them all");
        raw.send(1, new AMQP.Basic.Qos.Builder().build());
        raw.expect(AMQP.Basic.QosOk.class);
    }
}
