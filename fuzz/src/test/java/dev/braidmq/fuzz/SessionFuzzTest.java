package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Whatever a client sends, the broker meets no error of its own, serves the next client, and leaves sound data. */
class SessionFuzzTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int MAX_REQUESTS = 64;
    private static final long[] PAUSES_MILLIS = {1, 100, 2000, 61_000, 700_000, 8 * 86_400_000L};

    private static Server server;

    @BeforeAll
    static void listen() throws IOException {
        server = new Server();
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @FuzzTest
    void noClientHarmsTheBroker(FuzzedDataProvider data) throws IOException {
        SimulatedDisk disk = server.start(SEGMENT_BYTES);
        try (Client client = server.connect()) {
            switch (data.consumeInt(0, 15)) {
                case 0 -> {}
                case 1 -> client.out.longInt(Frames.PROTOCOL_HEADER);
                case 2 ->
                    client.out
                            .longInt(Frames.PROTOCOL_HEADER)
                            .method(0, Methods.CONNECTION_START_OK)
                            .raw(ByteBuffer.wrap(data.consumeBytes(data.consumeInt(0, 255))))
                            .end();
                default -> converse(data, client.logIn());
            }
            client.out.raw(ByteBuffer.wrap(data.consumeRemainingAsBytes()));
            client.hangUp();
            anotherClientIsServed();
        } finally {
            server.stop();
        }
        Disks.assertSound(disk);
    }

    private static void converse(FuzzedDataProvider data, Client client) throws IOException {
        Topology.declare(client);
        Topology.publish(client, "all", "a.b", 1);
        Topology.publish(client, "all", "a.b", 2 * EngineRig.PART_BYTES);
        client.open(2);
        client.out.method(2, Methods.BASIC_QOS).integer(0).shortInt(2).octet(0).end();
        Requests requests = new Requests(data, client);
        for (int count = 0; count < MAX_REQUESTS && data.remainingBytes() > 0; count++) {
            if (data.consumeInt(0, 7) < 7) {
                requests.writeOne();
            } else if (client.roundTrip()) {
                server.advance(data.pickValue(PAUSES_MILLIS));
            } else {
                return;
            }
        }
        client.roundTrip();
    }

    private static void anotherClientIsServed() throws IOException {
        // Longer than any name that the first client can have used.
        String queue = "q".repeat(64);
        try (Client client = server.connect().logIn()) {
            client.about(Client.CHANNEL, Methods.QUEUE_DECLARE, queue)
                    .octet(0)
                    .table(Map.of())
                    .end();
            Topology.publish(client, "", queue, 10);
            Topology.get(client, queue);
            assertTrue(client.roundTrip());
            assertEquals(1, client.bodiesReceived);
        }
    }
}
