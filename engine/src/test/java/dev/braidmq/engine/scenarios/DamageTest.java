package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.NewerFormatException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is harmless, or is reported by file; it is never delivered and never passed over in silence. */
class DamageTest {
    private static final Node.Options TINY = TestBroker.options(0, 16 << 10, 20);
    private static final List<String> QUEUES = List.of("packed", "cold", "later", "recent");
    private static final long DELAY_MILLIS = 3_600_000;
    private static final int FLIPS_PER_KIND = Integer.getInteger("damage.flips", 56);

    /** A folder with every kind of file, and messages in packs, in old segments and after the last checkpoint. */
    private static SimulatedDisk sound;

    private static List<Integer> allIds;

    /** What a broker gave when it was emptied. */
    private record Yield(List<Integer> messages, List<String> complaints) {}

    @BeforeAll
    static void writeFolder() throws IOException {
        TestBroker broker = new TestBroker(new SimulatedDisk(1), TINY);
        broker.declareDelayed("later");
        QUEUES.forEach(broker::declare);
        broker.declare("gone");
        for (int id = 0; id < 30; id++) {
            broker.publish("packed", id, id + 1);
            broker.publish("gone", 9000, 9008);
        }
        broker.drain("gone");
        broker.publish("cold", 100, 200);
        broker.publish("", "cold", TestMessage.of(200, 5000));
        for (int id = 300; id < 330; id++) {
            broker.publish("later", "", TestMessage.of(id, BODY_BYTES).delayedBy(DELAY_MILLIS));
        }
        Keys keys = broker.session().keys();
        keys.run(false, () -> keys.sets().add(Bytes.of("set"), Bytes.of("member")));
        broker.run(RECLAIM_MILLIS);
        broker.publish("recent", 400, 415);
        broker.run(500);
        sound = broker.disk.copy();
        allIds = empty(sound.copy()).messages;
        assertThat(allIds).hasSize(30 + 101 + 30 + 15);
    }

    @Test
    void findsASoundFolderSound() throws IOException {
        List<String> findings = new ArrayList<>();

        DataInspector inspector = new DataInspector(sound.copy(), findings::add);

        assertThat(findings).isEmpty();
        assertThat(inspector.isSound()).isTrue();
        assertThat(inspector.soundMessages()).isEqualTo(allIds.size());
    }

    @ParameterizedTest
    @EnumSource(FileKind.class)
    void aFlippedBitIsHarmlessOrReported(FileKind kind) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<String> names = kind.among(sound.names());
        for (int flip = 0; flip < FLIPS_PER_KIND; flip++) {
            String name = names.get(random.nextInt(names.size()));
            int position = flip < FileHeader.BYTES ? flip : random.nextInt(sound.contents(name).length);
            try {
                requireHarmlessOrReported(flipped(name, position, random.nextInt(8)), name);
            } catch (IOException | RuntimeException | AssertionError e) {
                throw new AssertionError("with a flip in byte " + position + " of " + name + ": " + e, e);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(FileKind.class)
    void aFileThatIsCutShortIsHarmlessOrReported(FileKind kind) throws IOException {
        List<String> names = kind.among(sound.names());
        // The newest segment is left out: one that ends early is what a crash leaves.
        for (String name : kind == FileKind.SEGMENT ? names.subList(0, names.size() - 1) : names) {
            for (int length : List.of(10, sound.contents(name).length / 2)) {
                SimulatedDisk disk = sound.copy();
                disk.overwrite(name, Arrays.copyOf(sound.contents(name), length));
                requireHarmlessOrReported(disk, name);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 150, 310})
    void aDamagedBodyCostsThatMessageAlone(int id) throws IOException {
        String name = fileHolding(id);
        SimulatedDisk disk = flipped(name, positionOf(id, name), 0);
        List<String> findings = new ArrayList<>();

        Yield served = empty(disk.copy());
        SimulatedDisk salvaged = salvage(disk, findings);

        // A queue stops there, and delays go on.
        assertThat(served.messages).doesNotContain(id);
        assertThat(served.messages.contains(id + 1)).isEqualTo(id >= 300);
        assertThat(served.complaints).isNotEmpty().allMatch(line -> line.contains(name + " is damaged at address "));
        assertThat(findings).anyMatch(line -> line.contains(name + " is damaged at address "));
        assertThat(findings).anyMatch(line -> line.startsWith("lost: 1 message of "));
        assertThat(empty(salvaged).messages)
                .isEqualTo(allIds.stream().filter(other -> other != id).toList());
    }

    @Test
    void damageToTheLastConfirmedBatchIsNoTornTail() {
        String name = fileHolding(414);
        SimulatedDisk disk = flipped(name, positionOf(414, name), 0);

        assertRefusedUntouched(disk, DamageException.class, name + " is damaged at address ");
    }

    @ParameterizedTest
    @EnumSource(FileKind.class)
    void refusesANewerFormatUntouched(FileKind kind) {
        SimulatedDisk disk = sound.copy();
        disk.overwrite("left-by-a-crash.braid-tmp", new byte[1]);
        for (String name : kind.among(disk.names())) {
            ByteBuffer bytes = ByteBuffer.wrap(disk.contents(name)).putInt(8, FileHeader.VERSION + 1);
            disk.overwrite(
                    name,
                    bytes.putInt(28, FileHeader.checksum(bytes.slice(0, 28))).array());
        }

        assertRefusedUntouched(disk, NewerFormatException.class, "format version " + (FileHeader.VERSION + 1));
        assertThatThrownBy(() -> new DataInspector(disk, line -> {})).isInstanceOf(NewerFormatException.class);
    }

    private static void requireHarmlessOrReported(SimulatedDisk disk, String name) throws IOException {
        Yield served;
        try {
            served = empty(disk.copy());
        } catch (DamageException refusal) {
            served = new Yield(List.of(), List.of(refusal.getMessage()));
        }
        List<String> findings = new ArrayList<>();
        Yield salvaged = empty(salvage(disk, findings));

        assertThat(served.messages).doesNotHaveDuplicates().isSubsetOf(allIds);
        if (!served.messages.equals(allIds) || !served.complaints.isEmpty()) {
            assertThat(served.complaints)
                    .as("the broker's report")
                    .anyMatch(line -> line.contains(name + " is damaged"));
            assertThat(findings).as("the check's report").anyMatch(line -> line.contains(name + " is damaged"));
        }
        assertThat(salvaged.complaints).isEmpty();
        assertThat(salvaged.messages)
                .isSorted()
                .doesNotHaveDuplicates()
                .isSubsetOf(allIds)
                .containsAll(served.messages);
        assertThat(allIds.size() - salvaged.messages.size())
                .as("messages lost")
                .isLessThanOrEqualTo(lostAtMost(findings));
    }

    /** Returns how many losses the findings own up to. The last batch holds two messages, which no later one counts. */
    private static int lostAtMost(List<String> findings) {
        int counted = findings.stream()
                .filter(line -> line.startsWith("lost: "))
                .mapToInt(line -> Integer.parseInt(line.split(" ", -1)[1]))
                .sum();
        return counted + (findings.stream().anyMatch(line -> line.endsWith("is unreadable")) ? 2 : 0);
    }

    private static void assertRefusedUntouched(SimulatedDisk disk, Class<?> error, String text) {
        Map<String, ByteBuffer> before = contentsOf(disk);
        assertThatThrownBy(() -> new TestBroker(disk, TINY)).isInstanceOf(error).hasMessageContaining(text);
        assertThat(contentsOf(disk)).isEqualTo(before);
    }

    private static SimulatedDisk salvage(SimulatedDisk disk, List<String> findings) throws IOException {
        Map<String, ByteBuffer> before = contentsOf(disk);
        SimulatedDisk copy = new SimulatedDisk(1);
        DataInspector inspector = new DataInspector(disk, findings::add);
        inspector.copyTo(copy);
        copy.cutPower();
        assertThat(inspector.isSound()).isEqualTo(findings.isEmpty());
        assertThat(contentsOf(disk)).isEqualTo(before);
        assertThat(new DataInspector(copy, findings::add).isSound())
                .as("the copy, after %s", findings)
                .isTrue();
        return copy;
    }

    private static Yield empty(SimulatedDisk disk) throws IOException {
        TestBroker broker = new TestBroker(disk, TINY);
        broker.node().jump(2 * DELAY_MILLIS);
        broker.run(200);
        Yield result = new Yield(new ArrayList<>(), new ArrayList<>());
        for (String queue : QUEUES) {
            Inbox inbox = broker.drain(queue);
            // A body in parts that breaks off was not delivered.
            inbox.ids.removeIf(id -> id == 200 && !inbox.failures.isEmpty());
            result.messages.addAll(inbox.ids);
            result.complaints.addAll(inbox.failures);
        }
        result.complaints.addAll(broker.engine().problems());
        if (result.complaints.isEmpty()) {
            assertThat(broker.session().exchanges().delayedCount("later"))
                    .as("still counted as delayed")
                    .isZero();
        }
        return result;
    }

    private static SimulatedDisk flipped(String name, int position, int bit) {
        SimulatedDisk disk = sound.copy();
        byte[] bytes = disk.contents(name);
        bytes[position] ^= (byte) (1 << bit);
        disk.overwrite(name, bytes);
        return disk;
    }

    private static String fileHolding(int id) {
        return sound.names().stream()
                .filter(name -> name.startsWith("log-") && positionOf(id, name) >= 0)
                .findFirst()
                .orElseThrow();
    }

    private static int positionOf(int id, String name) {
        String body = StandardCharsets.ISO_8859_1
                .decode(TestMessage.of(id, BODY_BYTES).body())
                .toString();
        return new String(sound.contents(name), StandardCharsets.ISO_8859_1).indexOf(body);
    }

    private static Map<String, ByteBuffer> contentsOf(SimulatedDisk disk) {
        Map<String, ByteBuffer> contents = new TreeMap<>();
        disk.names().forEach(name -> contents.put(name, ByteBuffer.wrap(disk.contents(name))));
        return contents;
    }
}
