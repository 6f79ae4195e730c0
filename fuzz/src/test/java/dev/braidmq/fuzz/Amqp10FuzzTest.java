package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.Amqp10Values.composite;
import static dev.braidmq.fuzz.Amqp10Values.symbol;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.amqp.AmqpProtocol;
import dev.braidmq.amqp10.Amqp10Protocol;
import dev.braidmq.net.Protocol;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * Whatever a client of AMQP 1.0 sends, the broker meets no error of its own, serves the next, and leaves sound data. A client
 * of AMQP 0-9-1 can read what it has published.
 */
class Amqp10FuzzTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int MAX_REQUESTS = 48;
    private static final int GETS = 4;
    private static final String NODE = "braid@localhost";
    private static final long[] PAUSES_MILLIS = {1, 100, 2000, 61_000, 700_000, 8 * 86_400_000L};

    private static Server server;

    /** Which protocol the next connection is for. */
    private static volatile boolean nextIsOld;

    @BeforeAll
    static void listen() throws IOException {
        server = new Server((engine, gate) -> {
            Protocol old = new AmqpProtocol(engine, gate, Server.OPTIONS, NODE);
            Protocol fuzzed = new Amqp10Protocol(engine, gate, Server.OPTIONS, NODE, Duration.ofMinutes(1));
            return (channel, overLimit) -> (nextIsOld ? old : fuzzed).accept(channel, overLimit);
        });
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @FuzzTest
    void noClientHarmsTheBroker(FuzzedDataProvider data) throws IOException {
        SimulatedDisk disk = server.start(SEGMENT_BYTES);
        nextIsOld = true;
        try (Client old = server.connect().logIn()) {
            Topology.declare(old);
            Topology.publish(old, "all", "a.b", 1);
            Topology.publish(old, "all", "a.b", 2 * EngineRig.PART_BYTES);
            assertTrue(old.roundTrip());
            nextIsOld = false;
            misbehave(data);
            anotherClientIsServed();
            for (int count = 0; count < GETS; count++) {
                Topology.get(old, "ranked");
            }
            assertTrue(old.roundTrip());
        } finally {
            server.stop();
        }
        Disks.assertSound(disk);
    }

    private static void misbehave(FuzzedDataProvider data) throws IOException {
        try (Amqp10Client client = new Amqp10Client(server)) {
            Amqp10Messages values = new Amqp10Messages(data);
            switch (data.consumeInt(0, 15)) {
                case 13 -> client.raw(Amqp10Client.SASL_HEADER);
                case 14 ->
                    client.raw(Amqp10Client.SASL_HEADER)
                            .frame(1, 0, composite(0x41, values.or(symbol("PLAIN")), values.bytes()));
                case 15 -> client.logIn().send(0, composite(0x10, values.address(), values.address(), values.bytes()));
                default -> converse(data, client.logIn().open(data.consumeBoolean() ? 512 : 1 << 20));
            }
            client.raw(data.consumeRemainingAsBytes()).hangUp();
        }
    }

    private static void converse(FuzzedDataProvider data, Amqp10Client client) throws IOException {
        List<Amqp10Frames> sessions = List.of(new Amqp10Frames(data, client, 0), new Amqp10Frames(data, client, 1));
        sessions.forEach(Amqp10Frames::begin);
        for (int count = 0; count < MAX_REQUESTS && data.remainingBytes() > 0; count++) {
            if (data.consumeInt(0, 7) < 6) {
                data.pickValue(sessions).writeOne();
            } else if (client.roundTrip()) {
                server.advance(data.pickValue(PAUSES_MILLIS));
            } else {
                return;
            }
        }
        client.roundTrip();
    }

    private static void anotherClientIsServed() throws IOException {
        try (Amqp10Client client = new Amqp10Client(server)) {
            client.logIn().open(512).begin(0, 1);
            // Longer than any name that the first client can have used.
            for (byte[] frame : Amqp10Frames.thereAndBack("q".repeat(64))) {
                client.send(0, frame);
            }
            assertTrue(client.roundTrip());
            // A delivery may follow the answer to a later frame of the same turn.
            assertTrue(client.roundTrip());
            assertEquals(1, client.messagesReceived);
        }
    }
}
