package dev.braidmq.server.crossing;

import static dev.braidmq.amqp10.RawPeer.encode;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp10.RawPeer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Messages of AMQP 1.0 in the other protocols, and before an operator. */
class Amqp10MessagesTest extends WithAllClients {
    private RawPeer peer;

    @BeforeEach
    void logIn() throws Exception {
        peer = new RawPeer(broker.address("amqp")).start("guest", "guest");
    }

    @AfterEach
    void hangUpPeer() throws IOException {
        peer.close();
    }

    @Test
    void textAndDataReachTheOtherProtocolsAsPlainBytes() throws Exception {
        createTopic(1);
        link("topic:t", "list:l");
        var byNsq = nsqSubscriber("c");
        peer.attachSender(0, "/queues/t");

        peer.publish(
                0,
                encode(
                        new Properties().setMessageId(UnsignedLong.valueOf(7)),
                        new ApplicationProperties(Map.of("n", 1)),
                        new AmqpValue<>("tëxt")));
        peer.publish(
                0,
                encode(new Data(bytes("da")), new Data(bytes("ta")), new Footer(Map.of(Symbol.valueOf("x-hash"), 1))));

        assertThat(await(byNsq, 2)).containsExactly("tëxt", "data");
        eventually(() -> assertThat(redis().lrange("l", 0, -1)).containsExactly("tëxt", "data"));
        var byRocketMq = read(2).get(0);
        assertThat(List.of(
                        new String(byRocketMq.getBody(), UTF_8),
                        byRocketMq.getMsgId(),
                        byRocketMq.getUserProperty("n")))
                .containsExactly("tëxt", "7", "1");
    }

    @Test
    void theOtherProtocolsArriveAsData() throws Exception {
        amqp().queue("q");
        link("list:l", "queue:q");
        link("topic:t", "queue:q");
        peer.attachReceiver(0, "/queues/q", 2);
        redis().rpush("l", "item");
        assertThat(peer.receive().text()).isEqualTo("item");
        var compressed = new Message("t", "paid", bytes("x".repeat(9000)));
        compressed.putUserProperty("city", "杭州");

        var id = producer().send(compressed).getMsgId();

        var got = peer.receive();
        assertThat(got.text()).isEqualTo("x".repeat(9000));
        assertThat(got.section(Header.class).isDurable()).isTrue();
        assertThat(got.section(Properties.class).getMessageId()).isEqualTo(id);
        assertThat(got.section(ApplicationProperties.class).getValue()).containsEntry("city", "杭州");
    }

    @Test
    void aDeadLetterIsFoundByPeekAndRedrivenWithItsSections() throws Exception {
        amqp().boundQueue("dead", "amq.fanout", "");
        amqp().queue("q", Map.of("x-dead-letter-exchange", "amq.fanout", "x-order-by", "json:/customer"));
        peer.attachSender(0, "/queues/q");
        peer.publish(
                0,
                encode(
                        new Properties().setMessageId("m1").setSubject("s"),
                        new ApplicationProperties(Map.of("n", 7)),
                        new AmqpValue<>("{\"customer\": 1}")));
        amqp().reject(amqp().get("q"));
        amqp().awaitCount("dead", 1);

        var page = post("/peek/%2F", Map.of("address", "queue:dead", "text", "customer", "headers", Map.of("n", "7")));
        post("/redrive/%2F", Map.of("address", "queue:dead"));

        assertThat(page.findValuesAsText("payload")).containsExactly("{\"customer\": 1}");
        assertThat(page.toString()).contains("m1", "x-death");
        peer.attachReceiver(1, "/queues/q", 1);
        var got = peer.receive();
        assertThat(got.section(Properties.class).getSubject()).isEqualTo("s");
        assertThat(got.section(AmqpValue.class).getValue()).isEqualTo("{\"customer\": 1}");
        assertThat(got.section(MessageAnnotations.class).getValue()).doesNotContainKey(Symbol.valueOf("x-opt-deaths"));
    }
}
