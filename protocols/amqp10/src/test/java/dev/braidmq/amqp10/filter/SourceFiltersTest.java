package dev.braidmq.amqp10.filter;

import static dev.braidmq.amqp10.RawPeer.encode;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.ConsumerBuilder;
import com.rabbitmq.client.amqp.ConsumerBuilder.StreamOffsetSpecification;
import com.rabbitmq.client.amqp.ConsumerBuilder.StreamOptions;
import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.amqp10.WithAmqp10;
import dev.braidmq.broker.fixture.Messages;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Filters on a stream of four messages, the last of which came by AMQP 0-9-1. */
class SourceFiltersTest extends WithAmqp10 {
    private static final String REFUSED = "refused";

    private RawPeer peer;
    private int handle;

    @BeforeEach
    void fill() throws Exception {
        client.queue("s", Map.of("x-queue-type", "stream"));
        peer = peer();
        peer.attachSender(handle, "/queues/s");
        peer.publish(
                handle,
                encode(
                        new Header().setPriority((byte) 9),
                        new MessageAnnotations(Map.of(Symbol.valueOf("x-stream-filter-value"), "red")),
                        new Properties().setSubject("order.new").setCreationTime(5000),
                        new ApplicationProperties(Map.of("region", "emea", "price", 10, "rush", true)),
                        new Data(bytes("a"))));
        peer.publish(
                handle,
                encode(
                        new Properties().setSubject("&order.paid").setMessageId(UnsignedLong.valueOf(2)),
                        new ApplicationProperties(Map.of("region", "apac", "price", 25.5, "my key", "100%😀")),
                        new Data(bytes("b"))));
        peer.publish(handle, encode(new Data(bytes("c"))));
        client.publish("", "s", Messages.withHeaders(Map.of("region", "emea", "x-stream-filter-value", "blue")), "d");
    }

    @Test
    void sqlExpressionsSelect() throws Exception {
        var cases = """
                region = 'emea' -> ad
                region != "emea" -> b
                NOT price = 10.0 -> b
                price > 20 OR rush -> ab
                NOT (price > 20 AND rush) -> a
                price IS NULL AND a.region IS NOT NULL -> d
                -price * 2 + 25 = 5 AND price % 3 = 1 AND price / 4 = 2.5 -> a
                price * 9223372036854775807 > 9223372036854775807 -> ab
                NOT price / 0 = 1 ->
                region > 'b' -> ad
                NOT region < 5 -> abd
                region NOT IN ('apac', 1) -> ad
                region = 0x61706163 -> b
                region LIKE '%m_%a' -> ad
                region LIKE 'eme%mea' ->
                [my key] LIKE '100!%_' ESCAPE '!' -> b
                p.subject NOT LIKE 'order%' -> b
                h.priority = 4 -> bcd
                properties.message_id = 2 -> b
                p.creation_time < UTC() -> a
                region = -> refused
                rush and rush -> refused
                price BETWEEN 1 AND 2 -> refused
                p.colour = 1 -> refused
                region LIKE 'a!' ESCAPE '!' -> refused
                """;
        for (String line : cases.lines().toList()) {
            String[] parts = line.split(" ->", -1);

            assertThat(select("sql-filter", "amqp:sql-filter", parts[0]))
                    .as(line)
                    .isEqualTo(parts[1].strip());
        }
    }

    @Test
    void anExpressionThatCouldCostTooMuchIsRefused() throws Exception {
        for (String sql : List.of(
                "(".repeat(2000) + "rush" + ")".repeat(2000),
                "region = '" + "x".repeat(4096) + "'",
                "region LIKE '%" + "_".repeat(257) + "%'")) {
            assertThat(select("sql-filter", "amqp:sql-filter", sql)).isEqualTo(REFUSED);
        }
    }

    @Test
    void propertyExpressionsSelect() throws Exception {
        assertThat(byProperty("subject", "&p:order")).isEqualTo("a");
        assertThat(byProperty("subject", "&s:paid")).isEqualTo("b");
        assertThat(byProperty("subject", "&&order.paid")).isEqualTo("b");
        assertThat(byProperty("creation-time", Date.from(Instant.ofEpochSecond(5))))
                .isEqualTo("a");
        assertThat(byProperty("subject", "&order")).isEqualTo(REFUSED);
        assertThat(byProperty("creation-time", 5000L)).isEqualTo(REFUSED);
        assertThat(select("f", "amqp:application-properties-filter", Map.of("region", "emea", "price", 10.0)))
                .isEqualTo("a");
        assertThat(select("f", "amqp:application-properties-filter", Collections.singletonMap("price", null)))
                .isEqualTo("ab");
    }

    @Test
    void aFilterThatWouldBeIgnoredIsRefusedAndTakesNothing() throws Exception {
        client.queue("q");
        client.publish("", "q", "kept");
        String selector = "apache.org:selector-filter:string";

        assertThat(refusal("/queues/q", selector, "a = 1")).contains("amqp:not-implemented", "JMS selectors");
        assertThat(refusal("/queues/s", selector, "a = 1")).contains("amqp:not-implemented", "JMS selectors");
        assertThat(refusal("/topic/k", "apache.org:no-local-filter:list", List.of()))
                .contains("no-local");
        assertThat(refusal("/queues/q", "rabbitmq:stream-filter", "red")).contains("only on streams");
        assertThat(refusal("/queues/q", "rabbitmq:stream-offset-spec", "next")).contains("only on streams");
        assertThat(refusal("/queues/q", "amqp:sql-filter", "region =")).contains("amqp:invalid-field", "at its end");
        assertThat(refusal("/queues/s", "rabbitmq:stream-offset-spec", -1)).contains("not negative");
        assertThat(client.drain("q")).containsExactly("kept");
        assertThat(select("f", selector, " ")).isEqualTo("abcd");
    }

    @Test
    void rabbitMqsClientChoosesOffsetsValuesAndExpressions() throws Exception {
        var connection = rabbit();

        assertThat(read(connection, options -> options.offset(2))).isEqualTo("cd");
        assertThat(read(connection, options -> options.offset(StreamOffsetSpecification.LAST)))
                .isEqualTo("d");
        assertThat(read(connection, options -> options.offset(Instant.ofEpochSecond(1_000_000))))
                .isEqualTo("abcd");
        assertThat(read(connection, options -> options.offset("1h").filterValues("red", "blue")))
                .isEqualTo("ad");
        assertThat(read(
                        connection,
                        options -> options.offset(0).filterValues("blue").filterMatchUnfiltered(true)))
                .isEqualTo("bcd");
        assertThat(read(connection, options -> options.offset(0).filter().property("region", "&p:em")))
                .isEqualTo("ad");
        assertThat(read(connection, options -> options.offset(0).filter().sql("price IS NULL")))
                .isEqualTo("cd");
    }

    /** Returns the bodies that come, up to the last message's. */
    private static String read(Connection connection, Consumer<StreamOptions> options) {
        var bodies = new CopyOnWriteArrayList<String>();
        ConsumerBuilder builder = connection.consumerBuilder().queue("s");
        options.accept(builder.stream());
        var consumer = builder.messageHandler((context, message) -> {
                    context.accept();
                    bodies.add(new String(message.body(), UTF_8));
                })
                .build();
        eventually(() -> assertThat(bodies).contains("d"));
        consumer.close();
        return String.join("", bodies);
    }

    private String refusal(String address, String type, Object value) throws IOException {
        var attach = RawPeer.receiver(++handle, address);
        attach.getSource()
                .setFilter(Map.of(Symbol.valueOf("sql-filter"), new UnknownDescribedType(Symbol.valueOf(type), value)));
        peer.send(attach);
        return peer.error();
    }

    private String byProperty(String field, Object value) throws IOException {
        return select("f", "amqp:properties-filter", Map.of(Symbol.valueOf(field), value));
    }

    /** Drains the stream from its start through a filter, and returns the bodies. */
    private String select(String name, String type, Object value) throws IOException {
        var attach = RawPeer.receiver(++handle, "/queues/s");
        attach.getSource()
                .setFilter(Map.of(
                        Symbol.valueOf("from"),
                                new UnknownDescribedType(Symbol.valueOf("rabbitmq:stream-offset-spec"), "first"),
                        Symbol.valueOf(name), new UnknownDescribedType(Symbol.valueOf(type), value)));
        if (!peer.attach(attach).hasSource()) {
            assertThat(peer.error()).contains("amqp:invalid-field", "the filter '" + name + "' is refused");
            return REFUSED;
        }
        peer.send(peer.credit(handle, 0, 10).setDrain(true));
        var bodies = new StringBuilder();
        while (peer.next() instanceof Transfer) {
            bodies.append((char) peer.payload()[peer.payload().length - 1]);
        }
        return bodies.toString();
    }
}
