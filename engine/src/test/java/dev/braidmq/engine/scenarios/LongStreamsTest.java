package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Streams that are large for the cache. A long name makes one consumer weigh as much as thousands of chunks. */
class LongStreamsTest {
    private static final Bytes KEY = Bytes.of("key");
    private static final Bytes GROUP = Bytes.of("group");
    private static final Bytes ANN = Bytes.of("a".repeat(60_000));
    private static final Bytes CY = Bytes.of("cy");

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.SMALL.withKeyCache(64 << 10));

    LongStreamsTest() throws IOException {
        run(keys -> {
            keys.streams().create(KEY);
            keys.streams().groups().set(KEY, GROUP, StreamId.MIN, 0);
            return KEY;
        });
    }

    @Test
    void removingAConsumerGoesThroughTheFewerOfItsEntriesAndTheOthers() throws IOException {
        give(CY, 0, 3);
        give(Bytes.of("runaway"), 3, 600);
        give(CY, 600, 602);

        assertThat(remove(Bytes.of("runaway"))).isEqualTo(597);

        assertThat(broker.engine().invariantsHold()).isTrue();
        broker.cutPowerAndStart();
        List<PendingEntry> left =
                run(keys -> keys.streams().groups().pending(KEY, GROUP, null).from(StreamId.MIN, 9));
        assertThat(left).map(entry -> entry.id().sequence()).containsExactly(0L, 1L, 2L, 600L, 601L);
        assertThat(remove(CY)).isEqualTo(5);
    }

    @Test
    void aLongStreamThatIsInUseStaysInACacheThatIsTooSmallAndAnIdleOneGoes() {
        run(keys -> keys.streams().groups().see(KEY, GROUP, ANN));
        long streamBytes = run(keys -> keys.memoryBytes(KEY));

        assertThat(memoryAfterOtherKeys(100)).isGreaterThan(streamBytes);
        assertThat(broker.engine().invariantsHold()).isTrue();
        assertThat(memoryAfterOtherKeys(3000)).isLessThan(streamBytes);
    }

    private long memoryAfterOtherKeys(int count) {
        for (int i = 0; i < count; i += 50) {
            IntStream numbers = IntStream.range(i, i + 50);
            run(keys -> {
                numbers.forEach(number -> keys.strings().set(Bytes.of("other" + number), new byte[500], false));
                return count;
            });
        }
        return run(Keys::memoryBytes);
    }

    private int remove(Bytes consumer) {
        return run(keys -> keys.streams().groups().removeConsumer(KEY, GROUP, consumer));
    }

    private void give(Bytes consumer, int from, int to) {
        run(keys -> {
            for (int i = from; i < to; i++) {
                keys.streams().groups().setPending(KEY, GROUP, new PendingEntry(new StreamId(1, i), consumer, 0, 1));
            }
            return consumer;
        });
    }

    private <T> T run(Function<Keys, T> command) {
        try (Keys keys = broker.session().keys()) {
            return keys.run(false, () -> command.apply(keys));
        } finally {
            broker.commit();
        }
    }
}
