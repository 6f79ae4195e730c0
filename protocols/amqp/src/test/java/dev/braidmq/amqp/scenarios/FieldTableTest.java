package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.RawTables.asHeaders;
import static dev.braidmq.broker.fixture.RawTables.field;
import static dev.braidmq.broker.fixture.RawTables.sized;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.LongStringHelper;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every type of field value, in message headers and in arguments. */
class FieldTableTest extends WithAmqp {
    /** One field of each type, named after its letter. The Java client cannot write the unsigned ones. */
    private static final List<byte[]> RAW_FIELDS = Stream.of(
                    "t01",
                    "bff",
                    "Bff",
                    "sfffe",
                    "ufffe",
                    "Iffffffff",
                    "iffffffff",
                    "lffffffffffffffff",
                    "f3fc00000",
                    "d3ff8000000000000",
                    "D0200000101",
                    "S00000002ff00",
                    "x00000002ff00",
                    "T0000000000000001",
                    "V",
                    "A00000003620156",
                    "F00000006017a56016156")
            .map(hex -> field(hex.substring(0, 1), hex.charAt(0), HexFormat.of().parseHex(hex.substring(1))))
            .toList();

    @Test
    void headersComeBackByteForByteAfterARestart() throws Exception {
        var properties = asHeaders(sized(RAW_FIELDS.toArray(byte[][]::new)));
        client.queue("q");
        broker.rawClient().announce("q", properties, 0);
        client.awaitCount("q", 1);

        restart();

        assertThat(firstProperties("q")).isEqualTo(properties);
    }

    @Test
    void headersKeepTheirTypesWhenTheBrokerAddsItsOwn() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum"));
        broker.rawClient().announce("q", asHeaders(sized(RAW_FIELDS.toArray(byte[][]::new))), 0);
        client.requeue(client.get("q"));
        client.reject(client.get("q"));

        var rewritten = HexFormat.of().formatHex(firstProperties("dead"));

        assertThat(RAW_FIELDS)
                .allSatisfy(
                        field -> assertThat(rewritten).contains(HexFormat.of().formatHex(field)));
    }

    @Test
    void javaClientGetsBackTheValuesThatItSent() throws Exception {
        client.queue("q");
        client.publish("", "q", withHeaders(values()), "m");

        assertThat(client.get("q").getProperties().getHeaders())
                .usingRecursiveComparison()
                .isEqualTo(values());
    }

    @Test
    void bindingArgumentsOfEveryTypeStillMatchAfterARestart() throws Exception {
        client.queue("q", values());
        channel.queueBind("q", "amq.headers", "", values());

        restart();

        client.publish("amq.headers", "", withHeaders(values()), "same");
        var different = values();
        different.put("bytes", new byte[] {1});
        client.publish("amq.headers", "", withHeaders(different), "different");
        channel.queueUnbind("q", "amq.headers", "", values());
        client.publish("amq.headers", "", withHeaders(values()), "unbound");
        assertThat(client.drain("q")).containsExactly("same");
    }

    private byte[] firstProperties(String queue) throws IOException {
        var raw = broker.rawClient();
        raw.consume(queue, true);
        raw.expect(AMQP.Basic.Deliver.class);
        return raw.readContent().properties().array();
    }

    private static Map<String, Object> values() {
        var values = new HashMap<String, Object>();
        values.put("boolean", true);
        values.put("byte", Byte.MIN_VALUE);
        values.put("short", Short.MIN_VALUE);
        values.put("int", Integer.MIN_VALUE);
        values.put("long", Long.MIN_VALUE);
        values.put("float", 1.5f);
        values.put("double", -2.25);
        values.put("decimal", new BigDecimal("12.34"));
        values.put("string", LongStringHelper.asLongString("größe"));
        values.put("bytes", new byte[] {0, -1});
        values.put("time", Date.from(Instant.ofEpochSecond(1_700_000_000)));
        values.put("void", null);
        values.put("array", List.of(1, List.of(true), Map.of("k", 2L)));
        values.put("table", Map.of("inner", Map.of("k", 3)));
        return values;
    }
}
