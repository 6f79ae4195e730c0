package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.braidmq.broker.fixture.Messages;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The table of what crosses between protocols. */
class MappingTest extends WithAllClients {
    private static final byte[] LONG_TEXT = bytes("compress me ".repeat(1000));

    @Test
    void amqpPropertiesReachRocketMq() throws Exception {
        amqp().queue("t", STREAM);
        amqp().channel().queueBind("t", "amq.topic", "#");
        var properties = PERSISTENT
                .builder()
                .messageId("m1")
                .correlationId("c1")
                .contentType("text/plain")
                .timestamp(Date.from(Instant.ofEpochSecond(5)))
                .headers(Map.of("n", 7, "KEYS", "a b", "RETRY_TOPIC", "forged", "TAGS", "forged"))
                .build();
        amqp().publish("amq.topic", "paid", properties, "x");

        var got = read(1).get(0);

        assertThat(List.of(got.getTopic(), got.getTags(), got.getMsgId(), got.getKeys()))
                .containsExactly("t", "paid", "m1", "a b");
        assertThat(got.getProperties())
                .containsEntry("n", "7")
                .containsEntry("CORRELATION_ID", "c1")
                .containsEntry("contentType", "text/plain")
                .doesNotContainKey("RETRY_TOPIC");
        assertThat(got.getBornTimestamp()).isEqualTo(5_000);
    }

    @Test
    void rocketMqPropertiesReachAmqp() throws Exception {
        createTopic(1);
        var message = new Message("t", "paid", "order1", bytes("x"));
        message.putUserProperty("city", "杭州");
        message.putUserProperty("contentType", "text/plain");
        var id = producer().send(message).getMsgId();

        var got = first();

        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("paid");
        assertThat(List.of(
                        got.getProperties().getMessageId(), got.getProperties().getContentType()))
                .containsExactly(id, "text/plain");
        assertThat(got.getProperties().getHeaders()).containsOnlyKeys("KEYS", "city", "x-stream-offset");
        assertThat(got.getProperties().getHeaders().get("city")).hasToString("杭州");
        assertThat(got.getProperties().getTimestamp()).isNotNull();
    }

    @Test
    void rocketMqGetsEveryHeaderThatFits() throws Exception {
        var headers = new HashMap<String, Object>();
        Messages.numbers(0, 1000).forEach(number -> headers.put("h" + number, number));
        var fitting = Map.copyOf(headers);
        headers.put("huge", "x".repeat(40_000));
        amqp().queue("t", STREAM);

        amqp().publish("", "t", Messages.withHeaders(headers), "x");

        assertThat(Map.<String, Object>copyOf(read(1).get(0).getProperties()))
                .containsAllEntriesOf(fitting)
                .doesNotContainKey("huge");
    }

    @Test
    void aTagOrNameTooLongForAmqpIsLeftOut() throws Exception {
        createTopic(1);
        var message = new Message("t", "g".repeat(256), bytes("x"));
        message.putUserProperty("n".repeat(256), "v");
        producer().send(message);

        var got = first();

        assertThat(got.getEnvelope().getRoutingKey()).isEmpty();
        assertThat(got.getProperties().getHeaders()).containsOnlyKeys("x-stream-offset");
    }

    @Test
    void aLinksKeyBecomesTheTag() throws Exception {
        link("topic:in", "topic:t", "new");
        producer().send(new Message("in", "old", LONG_TEXT));

        var got = read(1).get(0);

        assertThat(got.getTags()).isEqualTo("new");
        assertThat(got.getBody()).isEqualTo(LONG_TEXT);
        assertThat(got.getStoreSize()).as("stays compressed").isLessThan(LONG_TEXT.length / 10);
    }

    @ParameterizedTest
    @EnumSource
    void everyCodecIsInflatedUnlessThatPassesTheLimit(CompressionType codec) throws Exception {
        broker.set("max-message-size", LONG_TEXT.length);
        createTopic(1);
        producer().setCompressType(codec);
        producer().send(new Message("t", LONG_TEXT));
        producer().send(new Message("t", Arrays.copyOf(LONG_TEXT, LONG_TEXT.length + 1)));

        var inbox = amqp().consume("t", 10, Map.of("x-stream-offset", "first"));
        var inflated = inbox.next();
        var tooLarge = inbox.next();

        assertThat(inflated.getBody()).isEqualTo(LONG_TEXT);
        assertThat(inflated.getProperties().getContentEncoding()).isNull();
        assertThat(tooLarge.getBody()).hasSizeLessThan(LONG_TEXT.length / 10);
        assertThat(tooLarge.getProperties().getContentEncoding())
                .isEqualToIgnoringCase(codec == CompressionType.ZLIB ? "deflate" : codec.name());
    }

    private Delivery first() throws Exception {
        return amqp().consume("t", 10, Map.of("x-stream-offset", "first")).next();
    }
}
