package dev.braidmq.amqp10.message;

import static dev.braidmq.amqp10.RawPeer.encode;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.rabbitmq.client.AMQP;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Messages that cross between the versions of AMQP. */
class ConversionTest extends WithPeer {
    private static final UUID ID = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");
    private static final Date TIME = Date.from(Instant.ofEpochSecond(5));
    private static final Map<String, Object> SCALARS = Map.of(
            "byte", (byte) -1, "short", (short) 2, "int", 3, "long", 4L, "float", 0.5f, "double", 0.25, "flag", true);

    @BeforeEach
    void declare() throws Exception {
        client.queue("q");
    }

    @Test
    void sectionsBecomeProperties() throws Exception {
        client.queue("copy");
        var application = new HashMap<String, Object>(SCALARS);
        application.putAll(Map.of("time", TIME, "char", 'c', "n".repeat(256), 1));
        var properties = new Properties()
                .setMessageId(ID)
                .setCorrelationId(new Binary(bytes("raw")))
                .setUserId(bytes("guest"))
                .setReplyTo("/queues/a%20b")
                .setContentType("text/plain")
                .setContentEncoding("gzip")
                .setCreationTime(5999)
                .setGroupId("group");
        send(
                sender("/queues/q"),
                new Header().setDurable(true).setPriority((byte) 7).setTimeToLive(60_000),
                annotations(Map.of(
                        "x-list",
                        List.of(1, Map.of("k", 2L)),
                        "x-cc",
                        List.of("copy"),
                        "x-basic-type",
                        "order",
                        "other",
                        1)),
                properties,
                new ApplicationProperties(application),
                data("a"),
                data("b"));

        var got = client.get("q");

        assertThat(got.getBody()).isEqualTo(bytes("ab"));
        assertThat(got.getProperties().builder().headers(null).build())
                .isEqualTo(new AMQP.BasicProperties.Builder()
                        .deliveryMode(2)
                        .priority(7)
                        .expiration("60000")
                        .messageId("urn:uuid:" + ID)
                        .userId("guest")
                        .replyTo("a b")
                        .contentType("text/plain")
                        .contentEncoding("gzip")
                        .timestamp(TIME)
                        .appId("group")
                        .type("order")
                        .build());
        assertThat(got.getProperties().getHeaders())
                .containsAllEntriesOf(SCALARS)
                .contains(
                        entry("time", TIME),
                        entry("x-list", List.of(1, Map.of("k", 2L))),
                        entry("x-correlation-id", bytes("raw")))
                .hasSize(SCALARS.size() + 4)
                .extractingByKey("CC")
                .hasToString("[copy]");
        assertThat(client.drain("copy")).containsExactly("ab");
    }

    @Test
    void propertiesBecomeSections() throws Exception {
        var headers = new HashMap<String, Object>(SCALARS);
        headers.putAll(Map.of(
                "text",
                "é",
                "zero",
                "a\0",
                "table",
                Map.of("k", 1),
                "x-table",
                Map.of("k", List.of(1)),
                "CC",
                List.of("none")));
        client.publish(
                "",
                "q",
                new AMQP.BasicProperties.Builder()
                        .priority(7)
                        .expiration("60000")
                        .messageId("urn:uuid:" + ID)
                        .correlationId("c")
                        .userId("guest")
                        .replyTo("a b")
                        .contentType("text/plain")
                        .timestamp(TIME)
                        .appId("group")
                        .type("order")
                        .headers(headers)
                        .build(),
                "body");

        var got = receiver("q", 1).receive();

        assertThat(got.text()).isEqualTo("body");
        assertThat(got.section(Header.class))
                .extracting(Header::isDurable, Header::getPriority, Header::getTimeToLive)
                .containsExactly(false, (byte) 7, 60_000L);
        assertThat(got.section(Properties.class))
                .extracting(
                        Properties::getMessageId,
                        Properties::getCorrelationId,
                        Properties::getUserId,
                        Properties::getReplyTo,
                        Properties::getContentType,
                        Properties::getCreationTime,
                        Properties::getGroupId)
                .containsExactly(ID, "c", new Binary(bytes("guest")), "/queues/a%20b", "text/plain", 5000L, "group");
        assertThat(got.section(ApplicationProperties.class).getValue())
                .containsAllEntriesOf(SCALARS)
                .contains(entry("text", "é"), entry("zero", new Binary(bytes("a\0"))))
                .hasSize(SCALARS.size() + 2);
        assertThat(annotationsOf(got))
                .isEqualTo(Map.of(
                        "x-exchange",
                        "",
                        "x-routing-key",
                        "q",
                        "x-basic-type",
                        "order",
                        "x-cc",
                        List.of("none"),
                        "x-table",
                        bySymbol(Map.of("k", List.of(1)))));
    }

    @Test
    void aValueGoesToAmqp091EncodedAndComesBackFromIt() throws Exception {
        client.queue("back");
        var sender = sender("/queues/q");
        var receiver = receiver("back", 3);
        for (Object value : List.of("text", Map.of("k", 1))) {
            send(sender, new AmqpValue<>(value));
            var got = client.get("q");
            client.publish("", "back", got.getProperties(), got.getBody());

            assertThat(got.getProperties().getType()).isEqualTo("amqp-1.0");
            assertThat(receiver.receive().section(AmqpValue.class).getValue()).isEqualTo(value);
        }

        client.publish(
                "", "back", new AMQP.BasicProperties.Builder().type("amqp-1.0").build(), "no sections");

        assertThat(receiver.receive().text()).isEqualTo("no sections");
    }

    @Test
    void headersThatWouldOutgrowAFrameAreLeftOut() throws Exception {
        send(
                sender("/queues/q"),
                annotations(Map.of("x-many", Collections.nCopies(20_000, 1L), "x-few", 1)),
                data("a"));

        assertThat(client.get("q").getProperties().getHeaders()).containsOnlyKeys("x-few");
    }

    @Test
    void aHeadersExchangeSeesApplicationPropertiesAndAnnotations() throws Exception {
        channel.queueBind("q", "amq.headers", "", Map.of("x-match", "all-with-x", "size", 3, "x-colour", "red"));
        var sender = sender("/exchanges/amq.headers");
        var size = new ApplicationProperties(Map.of("size", UnsignedInteger.valueOf(3)));

        assertThat(sender.publish(0, encode(size, data("a")))).isInstanceOf(Released.class);
        send(sender, annotations(Map.of("x-colour", "red")), size, data("b"));

        assertThat(client.drain("q")).containsExactly("b");
    }
}
