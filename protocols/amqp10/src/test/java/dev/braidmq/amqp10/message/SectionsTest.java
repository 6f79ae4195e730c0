package dev.braidmq.amqp10.message;

import static dev.braidmq.amqp10.RawPeer.encode;
import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.amqp10.types.TypeReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.messaging.AmqpSequence;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.DeliveryAnnotations;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What becomes of a message's sections between two clients of AMQP 1.0. */
class SectionsTest extends WithPeer {
    private static final byte[] FOOTER = encode(new Footer(bySymbol(Map.of("x-hash", 7))));

    /** In encodings that no encoder would choose, so that any decoding would show. */
    private static final byte[] PROPERTIES = joined(
            hex("00 a3 14"),
            bytes("amqp:properties:list"),
            hex("d0 0000000d 00000001 80 0000000000000001"),
            hex("00 80 0000000000000074 d1 0000000f 00000002 b1 00000001 6b 71 00000001"));

    @BeforeEach
    void declare() throws Exception {
        client.queue("q");
    }

    @Test
    void theBareMessageKeepsItsBytesWhereverItsTransfersEnd() throws Exception {
        var bodies = List.of(
                hex("005375 b0 00000002 6869"),
                hex("005375 a0 00"),
                encode(data("a"), data(""), data("bc")),
                encode(new AmqpValue<>("text")),
                encode(new AmqpValue<>(null)),
                encode(new AmqpValue<>(Map.of("k", List.of(1, 2)))),
                encode(new AmqpValue<>(new UnknownDescribedType(Symbol.valueOf("mine"), "text"))),
                encode(new AmqpSequence<>(List.of(1)), new AmqpSequence<>(List.of("two"))));
        var dropped = encode(new Header().setDurable(true), new DeliveryAnnotations(bySymbol(Map.of("x-hop", 1))));
        var sender = sender("/queues/q");
        var receiver = receiver("q", 100);

        for (byte[] body : bodies) {
            for (byte[] bare : List.of(body, joined(PROPERTIES, body, FOOTER))) {
                for (int partBytes : List.of(1, 7, 1000)) {
                    sendCut(sender, joined(dropped, bare), partBytes);

                    assertThat(bareMessageFrom(receiver)).isEqualTo(bare);
                }
            }
        }
    }

    @Test
    void largeBodiesKeepTheirSectionsAndReachAmqp091AsRabbitMqGivesThem() throws Exception {
        byte[] first = noise(MIB + 5);
        byte[] second = noise(MIB / 2);
        byte[] twoSections = joined(encode(new Data(first), new Data(second)), FOOTER);
        byte[] text = joined(encode(new AmqpValue<>("é".repeat(MIB))), FOOTER);
        client.boundQueue("old", "amq.fanout", "");
        channel.queueBind("q", "amq.fanout", "");
        var sender = sender("/exchanges/amq.fanout");
        for (byte[] message : List.of(twoSections, text)) {
            sendCut(sender, joined(encode(new Header().setDurable(true)), message), 60_001);
        }
        client.awaitCount("q", 2);
        restart();

        var receiver = receiver("q", 2);

        assertThat(Arrays.equals(bareMessageFrom(receiver), twoSections)).isTrue();
        assertThat(Arrays.equals(bareMessageFrom(receiver), text)).isTrue();
        assertThat(Arrays.equals(client.get("old").getBody(), joined(first, second)))
                .isTrue();
        assertThat(Arrays.equals(client.get("old").getBody(), text)).isTrue();
    }

    @Test
    void aDeliverySaysHowItCameInPlaceOfWhatItsSenderClaimed() throws Exception {
        channel.queueBind("q", "amq.direct", "key");
        var header = new Header()
                .setDurable(true)
                .setPriority((byte) 7)
                .setTimeToLive(60_000)
                .setDeliveryCount(5);
        send(
                sender("/exchanges/amq.direct/key"),
                header,
                annotations(Map.of("x-exchange", "forged", "x-mine", 1)),
                data("a"));

        var got = receiver("q", 1).receive();

        assertThat(annotationsOf(got))
                .isEqualTo(Map.of("x-exchange", "amq.direct", "x-routing-key", "key", "x-mine", 1));
        assertThat(got.section(Header.class))
                .extracting(
                        Header::isDurable,
                        Header::getPriority,
                        Header::getTimeToLive,
                        Header::isFirstAcquirer,
                        Header::getDeliveryCount)
                .containsExactly(true, (byte) 7, 60_000L, true, 0L);
    }

    @Test
    void badSectionsAreRefusedWithTheirCause() throws Exception {
        byte[] body = encode(data("a"));
        Object deep = 1;
        for (int i = 0; i < 32; i++) {
            deep = List.of(deep);
        }
        var causes = new LinkedHashMap<String, byte[]>();
        causes.put("has no body", encode(new Properties().setSubject("s")));
        causes.put("ends in the middle", hex("005375 b0 7fffffff 61"));
        causes.put("where a section should start", joined(body, hex("40")));
        causes.put("none of the sections", hex("005379 45"));
        causes.put("header section cannot follow its data", joined(body, hex("005370 45")));
        causes.put("amqp-value section cannot follow its data", joined(body, hex("005377 40")));
        causes.put("must be of type binary, not string", hex("005375 a1 00"));
        causes.put("no type has the format code 0x4f", hex("005377 4f"));
        causes.put("declares 2147483647 elements", joined(hex("005374 c1 0e 02 a1016b f0 00000005 7fffffff 40"), body));
        causes.put("key without a value", joined(hex("005374 c1 02 01 40"), body));
        causes.put("runs past the end", joined(hex("005374 c1 03 02 a1 05"), body));
        causes.put("--max-table-depth", joined(encode(new ApplicationProperties(Map.of("k", deep))), body));
        causes.put("may take at most 131072 bytes", hex("005374 d1 7fffffff"));
        causes.put("message-id cannot be of type list", joined(hex("005373 c0 02 01 45"), body));
        causes.put("durable must be a boolean", joined(hex("005370 c0 02 01 43"), body));
        causes.put("'x-cc'", encode(annotations(Map.of("x-cc", "one")), data("a")));
        causes.put("'x-opt-delivery-time'", encode(annotations(Map.of("x-opt-delivery-time", "soon")), data("a")));

        for (var cause : causes.entrySet()) {
            var sender = sender("/queues/q");
            sendCut(sender, cause.getValue(), 1000);

            assertThat(refusalFrom(sender)).contains(cause.getKey());
        }
        assertThat(client.count("q")).isZero();
    }

    @Test
    void aUserMaySendOnlyInItsOwnName() throws Exception {
        var sender = sender("/queues/q");
        send(sender, new Properties().setUserId(bytes("guest")), data("mine"));

        sendCut(sender, encode(new Properties().setUserId(bytes("other")), data("forged")), 1000);

        assertThat(refusalFrom(sender)).contains("amqp:unauthorized-access", "user_id property set to 'other'");
        assertThat(client.drain("q")).containsExactly("mine");
    }

    private static String refusalFrom(RawPeer sender) throws IOException {
        Object next = sender.next();
        boolean isReleased = next instanceof Disposition answer && answer.getState() instanceof Released;
        return String.valueOf(isReleased ? sender.next() : next);
    }

    /** Returns what follows the header and the annotations. */
    private static byte[] bareMessageFrom(RawPeer receiver) throws IOException {
        var whole = new ByteArrayOutputStream();
        for (boolean more = true; more; whole.writeBytes(receiver.payload())) {
            more = receiver.expect(Transfer.class).getMore();
        }
        var sections = new TypeReader(ByteBuffer.wrap(whole.toByteArray()), 32);
        sections.skip();
        sections.skip();
        return Arrays.copyOfRange(whole.toByteArray(), sections.position(), whole.size());
    }
}
