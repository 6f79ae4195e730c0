package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.rocketmq.scenarios.Requests;
import dev.braidmq.rocketmq.scenarios.WithRocketMq;
import dev.braidmq.server.Server;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

/** A RocketMQ topic and an AMQP stream of one name are one topic. */
class RocketMqStreamTest extends WithRocketMq {
    RocketMqStreamTest() {
        super(Server.PROTOCOLS);
    }

    @Test
    void amqpReadsTheTagThePropertiesAndACompressedBodyInflated() throws Exception {
        createTopic(1);
        var body = "compress me ".repeat(20_000);
        var message = new Message("t", "paid", bytes(body));
        message.putUserProperty("city", "Oslo");
        producer().send(message);

        var got = broker.client()
                .consume("t", 10, Map.of("x-stream-offset", "first"))
                .next();

        assertThat(got.getBody()).isEqualTo(bytes(body));
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("paid");
        assertThat(header(got, "city")).hasToString("Oslo");
    }

    @Test
    void groupFiltersAndRetriesWhatAmqpPublished() throws Exception {
        var amqp = broker.client();
        amqp.queue("t", Map.of("x-queue-type", "stream"));
        amqp.channel().queueBind("t", "amq.fanout", "");
        amqp.publish("amq.fanout", "unpaid", withHeaders(Map.of("city", "Oslo")), "other");
        amqp.publish("amq.fanout", "paid", withHeaders(Map.of("city", "Oslo")), "wanted");
        var socket = connect();

        var got = messages(socket.ok(Requests.pull("t", 0, "paid")));
        socket.ok(Requests.sendBack(got.get(0).getCommitLogOffset(), -1));

        for (var messages : List.of(got, socket.read("%DLQ%g"))) {
            assertThat(messages)
                    .map(message -> text(message) + " " + message.getTags() + " " + message.getProperty("city"))
                    .containsExactly("wanted paid Oslo");
        }
    }

    /** A larger frame would make the client drop its connection, and with it every other queue. */
    @Test
    void messageTooLargeForAFrameIsNamedAsSuch() throws Exception {
        var amqp = broker.client();
        amqp.queue("t", Map.of("x-queue-type", "stream"));
        amqp.publish("", "t", PERSISTENT, new byte[16 * MIB]);

        var answer = connect().ask(Requests.pull("t", 0, "*"));

        assertThat(answer.getCode()).isEqualTo(ResponseCode.SYSTEM_ERROR);
        assertThat(answer.getRemark()).contains("more than a RocketMQ frame holds");
    }
}
