package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.redis.RedisProtocol;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.lua.ScriptLimits;
import dev.braidmq.redis.sentinel.Sentinel;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Whatever a Redis client sends, the broker meets no error of its own, serves the next, and leaves sound data. */
class RedisFuzzTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int MAX_COMMANDS = 64;
    private static final int MAX_VALUE_BYTES = 4 * EngineRig.PART_BYTES;
    private static final long[] PAUSES_MILLIS = {1, 2000, 61_000};
    private static final RedisOptions OPTIONS = new RedisOptions(
            MAX_VALUE_BYTES, Duration.ofMinutes(1), 4096, 100, new ScriptLimits(Duration.ofMillis(200), 4 << 20));
    private static final Sentinel SENTINEL = new Sentinel(List.of("mymaster"), null, hasTls -> 6379, List::of);

    private static Server server;
    private static RedisProtocol protocol;

    @BeforeAll
    static void listen() throws IOException {
        server = new Server((engine, gate) -> protocol = new RedisProtocol(engine, gate, OPTIONS, SENTINEL));
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @FuzzTest
    void noClientHarmsTheBroker(FuzzedDataProvider data) throws IOException {
        SimulatedDisk disk = server.start(SEGMENT_BYTES);
        try (RedisClient client = new RedisClient(server)) {
            converse(data, client);
            client.raw(data.consumeRemainingAsBytes());
            client.hangUp();
            anotherClientIsServed();
        } finally {
            server.stop();
            protocol.close();
        }
        Disks.assertSound(disk);
    }

    private static void converse(FuzzedDataProvider data, RedisClient client) throws IOException {
        boolean open = true;
        for (int left = data.consumeInt(0, MAX_COMMANDS); open && left > 0 && data.remainingBytes() > 0; left--) {
            if (data.consumeInt(0, 15) < 15) {
                client.send(RedisRequests.next(data, MAX_VALUE_BYTES));
            } else {
                open = client.roundTrip();
                server.advance(data.pickValue(PAUSES_MILLIS));
            }
        }
        if (open) {
            client.roundTrip();
        }
    }

    private static void anotherClientIsServed() throws IOException {
        String key = "t".repeat(64);
        try (RedisClient client = new RedisClient(server)) {
            client.send(List.of("RPUSH", key, "job"));
            client.send(List.of("LPOP", key));
            assertEquals(":1", client.reply());
            assertEquals("job", client.reply());
        }
    }
}
