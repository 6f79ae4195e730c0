package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.amqp.AmqpDialect;
import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Reads the same bytes as text, as a value, as a table's fields and as a message's properties. */
class WireFuzzTest {
    private static final int MAX_DEPTH = 8;

    @FuzzTest
    void bytesAreDecodedFaithfullyOrRefused(byte[] input) {
        ByteBuffer bytes = ByteBuffer.wrap(input);
        assertEquals(bytes, ByteBuffer.wrap(Text.encode(Text.decode(input))));
        skippingAgreesWithReading(bytes);
        unlessRefused(() -> WireReader.of(bytes, MAX_DEPTH).fields()).ifPresent(WireFuzzTest::readsBackEqual);
        unlessRefused(() -> new Properties(bytes, MAX_DEPTH)).ifPresent(properties -> {
            survivesEditOfText(properties, Property.REPLY_TO, "replies");
            survivesEditOfText(properties, Property.EXPIRATION, null);
            unlessRefused(properties::headers).ifPresent(headers -> {
                survivesEditOfHeaders(properties, headers);
                dialectAgrees(properties, headers);
            });
        });
    }

    private static void skippingAgreesWithReading(ByteBuffer bytes) {
        WireReader reading = WireReader.of(bytes, MAX_DEPTH);
        WireReader skipping = WireReader.of(bytes, MAX_DEPTH);
        assertEquals(unlessRefused(reading::value).map(value -> reading.position()), unlessRefused(() -> {
            skipping.skipValue();
            return skipping.position();
        }));
    }

    private static void readsBackEqual(Map<String, Value> table) {
        WireWriter out = new WireWriter();
        out.fields(table);
        assertEquals(table, WireReader.of(out.written(), MAX_DEPTH).fields());
    }

    private static void survivesEditOfText(Properties before, Property property, String text) {
        Properties after = new Properties(before.with(property, text).bytes(), MAX_DEPTH);
        assertEquals(text, after.text(property));
        assertOthersUntouched(before, after, property);
    }

    private static void survivesEditOfHeaders(Properties before, Map<String, Value> headers) {
        Set<String> removed = headers.keySet().stream().limit(1).collect(Collectors.toSet());
        Map<String, Value> set = Map.of("n", new Value.Whole(1));
        Map<String, Value> expected = new HashMap<>(headers);
        expected.keySet().removeAll(removed);
        expected.putAll(set);

        Properties after = new Properties(before.withHeaders(removed, set).bytes(), MAX_DEPTH);
        assertEquals(expected, after.headers());
        assertOthersUntouched(before, after, Property.HEADERS);
    }

    private static void dialectAgrees(Properties properties, Map<String, Value> headers) {
        AmqpDialect dialect = new AmqpDialect();
        Envelope envelope = new Envelope(
                "", "", List.of(), List.of(), dialect.id(), properties.bytes(), true, 0, Envelope.NO_TTL, List.of());
        String id = properties.text(Property.MESSAGE_ID);
        assertEquals(headers, dialect.headers(envelope));
        assertEquals(id == null ? null : new Value.Chars(id), dialect.property(envelope, "message_id"));
        assertEquals(properties.has(Property.TIMESTAMP), dialect.property(envelope, "timestamp") != null);
    }

    private static void assertOthersUntouched(Properties before, Properties after, Property edited) {
        for (Property property : Property.values()) {
            if (property != edited) {
                assertEquals(before.has(property), after.has(property));
                assertEquals(before.read(property).view(), after.read(property).view());
            }
        }
    }

    private static <T> Optional<T> unlessRefused(Supplier<T> decoding) {
        try {
            return Optional.of(decoding.get());
        } catch (AmqpException refused) {
            return Optional.empty();
        }
    }
}
