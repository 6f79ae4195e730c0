package dev.braidmq.engine.scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A list item whose bytes have been damaged is never served, and costs no other. */
class DamagedKeysTest {
    private static final Bytes KEY = Bytes.of("jobs");
    private static final int COUNT = 400;
    private static final int DAMAGED = 41;

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @BeforeEach
    void damageOneItem() throws IOException {
        TestBroker broker = new TestBroker(disk, TestBroker.SMALL);
        for (int number = 0; number < COUNT; number++) {
            byte[] value = Text.encode(item(number));
            run(broker, keys -> keys.lists().push(KEY, Side.RIGHT, value));
        }
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.stop();
        damage(DAMAGED);
    }

    @Test
    void readingItFailsAndTakesNothingWhileItsNeighboursAreServed() throws IOException {
        TestBroker broker = new TestBroker(disk, TestBroker.SMALL);

        assertThatThrownBy(() -> run(broker, keys -> keys.lists().pop(KEY, Side.LEFT, COUNT)))
                .isInstanceOf(KeyspaceException.class)
                .hasMessageContaining("log-");

        assertThat(range(broker, 0, DAMAGED)).isEqualTo(items(IntStream.range(0, DAMAGED)));
        assertThat(range(broker, DAMAGED + 1, COUNT)).isEqualTo(items(IntStream.range(DAMAGED + 1, COUNT)));
        broker.run(1000);
        assertThat(broker.engine().problems()).isNotEmpty();
    }

    @Test
    void salvageNamesItAndKeepsAllTheRest() throws IOException {
        List<String> findings = new ArrayList<>();
        SimulatedDisk copy = new SimulatedDisk(2);

        new DataInspector(disk, findings::add).copyTo(copy);

        assertThat(findings).anyMatch(finding -> finding.contains("1 value of list 'jobs'"));
        assertThat(new DataInspector(copy, findings::add).isSound()).isTrue();
        assertThat(range(new TestBroker(copy, TestBroker.SMALL), 0, COUNT))
                .isEqualTo(items(IntStream.range(0, COUNT).filter(number -> number != DAMAGED)));
    }

    /** Chunks have four items here, and salvage leaves those with a damaged item in memory. */
    @Test
    void aSalvagedChunkThatIsStoredBetweenTwoOthersSurvivesACrash() throws IOException {
        damage(49);
        damage(57);
        SimulatedDisk copy = new SimulatedDisk(2);
        new DataInspector(disk, finding -> {}).copyTo(copy);
        TestBroker broker = new TestBroker(copy, TestBroker.SMALL);
        for (int between : new int[] {44, 45, 46, 47, 52, 53, 54, 55}) {
            run(broker, keys -> keys.lists().remove(KEY, Text.encode(item(between)), Side.LEFT, 1));
        }
        broker.run(TestBroker.RECLAIM_MILLIS);
        // An idle store takes a checkpoint at its next change, and the one after that must be left to replay.
        run(broker, keys -> keys.lists().pop(KEY, Side.RIGHT, 1));
        run(broker, keys -> keys.lists().insert(KEY, 44, Text.encode(item(49))));
        List<String> expected = range(broker, 0, COUNT);

        broker.cutPowerAndStart();

        assertThat(range(broker, 0, COUNT)).isEqualTo(expected).containsSequence(items(IntStream.of(43, 48, 49, 50)));
    }

    private void damage(int number) {
        for (String name : disk.names()) {
            byte[] bytes = disk.contents(name);
            int position = new String(bytes, ISO_8859_1).indexOf(item(number));
            if (position >= 0) {
                bytes[position + 100] ^= 1;
                disk.overwrite(name, bytes);
            }
        }
    }

    private static String item(int number) {
        return ("<" + number + ">").repeat(100);
    }

    private static List<String> items(IntStream numbers) {
        return numbers.mapToObj(DamagedKeysTest::item).toList();
    }

    private static List<String> range(TestBroker broker, int from, int to) {
        return run(broker, keys -> keys.lists().range(KEY, from, to)).stream()
                .map(Text::decode)
                .toList();
    }

    private static <T> T run(TestBroker broker, Function<Keys, T> command) {
        try (Keys keys = broker.session().keys()) {
            keys.begin(false);
            try {
                return command.apply(keys);
            } finally {
                keys.end();
                broker.commit();
            }
        }
    }
}
