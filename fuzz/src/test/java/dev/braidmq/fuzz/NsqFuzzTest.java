package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.nsq.NsqOptions;
import dev.braidmq.nsq.NsqProtocol;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Whatever an NSQ client sends, the broker meets no error of its own, serves the next, and leaves sound data. */
class NsqFuzzTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int MAX_COMMANDS = 48;
    private static final int MAX_MESSAGE_BYTES = 4 * EngineRig.PART_BYTES;
    private static final NsqOptions OPTIONS =
            new NsqOptions(MAX_MESSAGE_BYTES, Duration.ofMinutes(1), 4096, null, null);

    private static final String[] NAMES = {"a", "a", "b", "a#ephemeral"};
    private static final String[] FEATURES = {"deflate", "snappy", "tls_v1"};
    private static final String[] SETTINGS = {"msg_timeout", "deflate_level", "sample_rate", "output_buffer_size"};
    private static final long[] NUMBERS = {0, 1, 3, 50, 1000, 2500, 3_600_000, -1, Long.MAX_VALUE};
    private static final long[] PAUSES_MILLIS = {1, 100, 2000, 61_000, 3_700_000};

    private static Server server;

    @BeforeAll
    static void listen() throws IOException {
        server = new Server((engine, gate) -> new NsqProtocol(engine, gate, OPTIONS));
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @FuzzTest
    void noClientHarmsTheBroker(FuzzedDataProvider data) throws IOException {
        SimulatedDisk disk = server.start(SEGMENT_BYTES);
        try (NsqClient client = new NsqClient(server)) {
            if (data.consumeInt(0, 15) > 0) {
                client.text("  V2");
                if (client.identify(identity(data)) && data.consumeInt(0, 3) > 0) {
                    converse(data, client);
                }
            }
            client.raw(data.consumeBytes(data.consumeInt(0, 255))).hangUp(data.consumeRemainingAsBytes());
            anotherClientIsServed();
        } finally {
            server.stop();
        }
        Disks.assertSound(disk);
    }

    private static byte[] identity(FuzzedDataProvider data) {
        if (data.consumeInt(0, 7) == 0) {
            return data.consumeBytes(data.consumeInt(0, 255));
        }
        return "{\"feature_negotiation\":true,\"%s\":true,\"%s\":%d}"
                .formatted(data.pickValue(FEATURES), data.pickValue(SETTINGS), data.consumeBoolean() ? 0 : number(data))
                .getBytes(UTF_8);
    }

    private static void converse(FuzzedDataProvider data, NsqClient client) throws IOException {
        if (data.consumeInt(0, 7) == 7) {
            client.text("AUTH\n")
                    .sized((data.consumeBoolean() ? "guest:guest" : data.consumeString(20)).getBytes(UTF_8));
        }
        String topic = data.pickValue(NAMES);
        client.text("PUB " + topic + "\n").sized(new byte[1]);
        client.text("SUB " + topic + " " + data.pickValue(NAMES) + "\nRDY 2\n");
        boolean open = client.roundTrip();
        for (int count = 0; open && count < MAX_COMMANDS && data.remainingBytes() > 0; count++) {
            if (data.consumeInt(0, 3) > 0) {
                writeCommand(data, client);
            } else {
                open = client.roundTrip();
                server.advance(data.pickValue(PAUSES_MILLIS));
            }
        }
        if (open) {
            client.roundTrip();
        }
    }

    private static void writeCommand(FuzzedDataProvider data, NsqClient client) {
        String id = client.ids.isEmpty() ? "0".repeat(16) : data.pickValue(client.ids);
        switch (data.consumeInt(0, 8)) {
            case 0 -> client.text("PUB " + data.pickValue(NAMES) + "\n").sized(body(data));
            case 1 ->
                client.text("DPUB " + data.pickValue(NAMES) + " " + number(data) + "\n")
                        .sized(body(data));
            case 2 -> {
                int count = data.consumeInt(0, 6);
                client.text("MPUB " + data.pickValue(NAMES) + "\n")
                        .integer(1 + data.consumeByte() & 0xFF)
                        .integer(count);
                for (int i = 0; i < count; i++) {
                    client.sized(body(data));
                }
            }
            case 3 -> client.text("FIN " + id + "\n");
            case 4 -> client.text("REQ " + id + " " + number(data) + "\n");
            case 5 -> client.text("TOUCH " + id + "\r\n");
            case 6 -> client.text("RDY " + number(data) + "\n");
            case 7 -> client.text("CLS\n");
            default -> client.text("NOP\n");
        }
    }

    private static long number(FuzzedDataProvider data) {
        return data.pickValue(NUMBERS);
    }

    private static byte[] body(FuzzedDataProvider data) {
        return new byte[data.consumeInt(0, MAX_MESSAGE_BYTES + 1)];
    }

    private static void anotherClientIsServed() throws IOException {
        String topic = "t".repeat(64);
        try (NsqClient client = new NsqClient(server)) {
            client.text("  V2SUB " + topic + " c#ephemeral\nRDY 1\nPUB " + topic + "\n")
                    .sized(new byte[10]);
            assertTrue(client.roundTrip());
            // A delivery may follow the answer to a later command of the same turn.
            assertTrue(client.roundTrip());
            assertEquals(1, client.ids.size());
        }
    }
}
