package dev.braidmq.engine.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A damaged page of the paged map is rebuilt if it can be, and is otherwise listed until it is given up. */
class DamagedPagesTest {
    private static final Node.Options OPTIONS = TestBroker.SMALL.withKeyCache(64 << 10);
    private static final int COUNT = 300;
    private static final Bytes KEY = Bytes.of("key");

    /** The end of the name numbered 150, which no other shares. */
    private static final String MARK = ";<150>";

    private TestBroker broker = new TestBroker(new SimulatedDisk(1), OPTIONS);

    DamagedPagesTest() throws IOException {}

    @Test
    void ofAKeysFourEntriesOnlyItsValueCannotBeRebuilt() throws IOException {
        each(COUNT, (keys, i) -> {
            keys.lists().push(name(i), Side.LEFT, new byte[] {1});
            keys.expireAt(name(i), keys.nowMillis() + 600_000 + i);
        });

        List<DamageView> given = damageEachPlace(4, dropped -> {
            assertThat(run(Keys::size)).isEqualTo(COUNT - dropped);
            broker.node().jump(700_000);
            broker.run(1000);
            assertThat(run(Keys::size)).isZero();
        });

        assertThat(given).singleElement().satisfies(view -> {
            assertThat(view.owner()).startsWith("keys '").endsWith(" in database 0 of vhost '/'");
            assertThat(view.losses().get(0).names())
                    .contains(name(150).toString())
                    .hasSizeBetween(1, 10);
        });
    }

    @Test
    void setsAndSortedSetsLoseNothing() throws IOException {
        Bytes sorted = Bytes.of("sorted");
        Bytes verbose = Bytes.of("verbose");
        each(COUNT, (keys, i) -> {
            keys.sets().add(KEY, name(i));
            keys.sortedSets().put(sorted, name(i), i % 7);
            keys.sortedSets().put(verbose, Bytes.of("x".repeat(200) + name(i)), i % 7);
        });

        List<DamageView> given = damageEachPlace(7, dropped -> {
            assertThat(run(keys -> keys.sets().names(KEY)).get(150)).isEqualTo(name(150));
            assertThat(run(keys -> keys.sortedSets().range(verbose, 0, COUNT)).size())
                    .isEqualTo(COUNT);
            assertThat(run(keys -> keys.sortedSets().find(sorted, name(150))).score())
                    .isEqualTo(150 % 7);
        });

        assertThat(given).isEmpty();
    }

    @Test
    void aHashLosesOnlyTheFieldsOfThePage() throws IOException {
        each(COUNT, (keys, i) -> keys.hashes().set(KEY, name(i), new byte[20]));

        List<DamageView> given = damageEachPlace(
                2,
                dropped ->
                        assertThat((long) run(keys -> keys.hashes().size(KEY))).isEqualTo(COUNT - dropped));

        assertThat(given).singleElement().satisfies(view -> {
            assertThat(view.owner()).startsWith("fields '").contains(" of hash 'key' in database 0");
            assertThat(view.losses().get(0).names()).contains(name(150).toString());
        });
    }

    @Test
    void aPendingEntryThatIsLostInBothItsTablesLeavesItsGroupTheOthers() throws IOException {
        long millis = 0x1234_5678_9ABCL;
        each(1, (keys, i) -> {
            keys.streams().create(KEY);
            keys.streams().groups().set(KEY, KEY, StreamId.MIN, 0);
        });
        each(
                1000,
                (keys, i) -> keys.streams()
                        .groups()
                        .setPending(
                                KEY, KEY, new PendingEntry(new StreamId(1, i), name(i % 2), i == 150 ? millis : 1, 1)));
        broker.stop();
        flipAll(ISO_8859_1.decode(new FieldWriter().number(millis).written()).toString());
        broker.start();

        DamageView view = broker.engine().damage().all().stream()
                .filter(one -> one.messageCount() > 0)
                .findFirst()
                .orElseThrow();
        assertThat(view.owner()).startsWith("pending entries of group 'key' of stream 'key'");
        assertThat(broker.giveUp(view)).isEqualTo(view.messageCount()).isLessThan(20);
        broker.cutPowerAndStart();

        assertThat(broker.engine().problems()).isEmpty();
        each(
                1,
                (keys, i) -> assertThat(
                                keys.streams().groups().pending(KEY, KEY, null).size())
                        .isEqualTo(1000 - view.messageCount()));
    }

    @Test
    void aStartGoesOnWithoutAPageThatItsLogNeedsAndItsKeysGiveErrorsUntilGivenUp() throws IOException {
        fillLists(0);
        each(COUNT, (keys, i) -> keys.lists().push(name(i), Side.RIGHT, new byte[] {2}));
        each(1, (keys, i) -> keys.move(name(150), 3, KEY));
        broker.disk.cutPower();
        flipAll("<item 150>");

        broker.start();
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.cutPowerAndStart();

        DamageView view = onlyDamage();
        List<String> lost =
                view.losses().stream().flatMap(loss -> loss.names().stream()).toList();
        assertThat(lost).contains("key").hasSizeLessThan(10);
        each(COUNT, (keys, i) -> {
            if (lost.contains(name(i).toString())) {
                assertThatThrownBy(() -> keys.lists().size(name(i))).hasMessageContaining(".pgs is damaged");
            } else {
                assertThat(keys.lists().size(name(i))).isEqualTo(i == 150 ? 0 : 2);
            }
        });
        broker.stop();
        List<String> findings = new ArrayList<>();
        new DataInspector(broker.disk, findings::add);
        assertThat(findings).contains("lost: key 'key' in database 3 of vhost '/'");
        broker.start();

        assertThat(broker.giveUp(view)).isEqualTo(lost.size());
        assertThat(run(Keys::size)).isEqualTo(COUNT - lost.size());
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void aStartRefusesToGoOnWithoutAFileThatIsMissing() throws IOException {
        fillLists(0);
        // An idle broker takes a checkpoint at its first change.
        broker.declare("changed");
        broker.run(1000);
        each(1, (keys, i) -> keys.remove(name(150)));
        broker.disk.cutPower();
        for (String name : pageFiles()) {
            broker.disk.delete(name);
        }

        assertThatThrownBy(broker::start).hasMessageContaining("the file is missing");
    }

    @Test
    void givingUpYieldsToClientsWhoChangeTheKeysMeanwhile() throws IOException {
        each(
                3000,
                (keys, i) ->
                        keys.strings().set(name(i), Bytes.of("<item " + i + ">").array(), false));
        broker.stop();
        flipAll("<item 150>");
        broker.start();
        DamageView view = onlyDamage();

        CompletableFuture<Long> dropped = broker.engine().damage().giveUp(view.id(), Actor.BROKER);
        assertThat(dropped).isNotDone();
        try (Keys keys = broker.session().keys()) {
            for (int i = 0; i < 2900; i += 100) {
                int number = i;
                keys.run(false, () -> {
                    keys.remove(name(number));
                    keys.expireAt(name(number + 1), keys.nowMillis() + 600_000);
                    keys.move(name(number + 2), 0, name(9000 + number));
                    return keys.sets().add(name(5000 + number), KEY);
                });
            }
        }

        assertThat(broker.await(dropped)).isEqualTo(view.messageCount());
        assertThat(broker.engine().invariantsHold()).isTrue();
        assertThat(run(Keys::size)).isEqualTo(3000 - view.messageCount());
    }

    @Test
    void reclamationFindsThePageAndGivingItUpFreesWhatItHeld() throws IOException {
        each(1, (keys, i) -> keys.strings().set(name(150), new byte[20_000], false));
        broker.declare("dead");
        broker.publish("dead", 0, 2000);
        fillLists(1000);
        each(COUNT, (keys, i) -> keys.lists().size(name(1000 + i)));
        flipAll(MARK);
        broker.session().queues().purge("dead");
        broker.run(2 * TestBroker.RECLAIM_MILLIS);
        long heldBytes = sizeOfLog();

        assertThat(heldBytes).isGreaterThan(1_000_000);
        broker.giveUp(broker.engine().damage().all().stream()
                .filter(view -> view.messageCount() == 1)
                .findFirst()
                .orElseThrow());
        broker.run(2 * TestBroker.RECLAIM_MILLIS);

        assertThat(broker.engine().problems()).isEmpty();
        assertThat(sizeOfLog()).isLessThan(heldBytes / 4);
    }

    @Test
    void keysThatAreInMemoryAreNotLostWithTheirPage() throws IOException {
        each(3, (keys, i) -> keys.strings().set(name(149 + i), new byte[20_000], false));
        broker.run(TestBroker.RECLAIM_MILLIS);
        flipAll(MARK);
        broker.declare("changed");
        broker.publish("changed", 0, 200);
        broker.run(2 * TestBroker.RECLAIM_MILLIS);
        broker.cutPowerAndStart();

        assertThat(broker.engine().problems()).isEmpty();
        each(3, (keys, i) -> assertThat(keys.strings().get(name(149 + i))).hasSize(20_000));
    }

    @Test
    void aFileThatIsMendedLosesNothing() throws IOException {
        fillLists(0);
        broker.stop();
        SimulatedDisk sound = broker.disk.copy();
        List<String> files = pageFiles();
        flipAll("<item 150>");
        broker.start();
        DamageView view = onlyDamage();

        files.forEach(name -> broker.disk.overwrite(name, sound.contents(name)));

        assertThatThrownBy(() -> broker.giveUp(view)).hasMessageContaining("can be read again");
        assertThat(broker.engine().problems()).isEmpty();
        each(COUNT, (keys, i) -> assertThat(keys.lists().size(name(i))).isOne());
    }

    @Test
    void aPageThatTheDiskCannotReadForAMinuteCanBeGivenUp() throws IOException {
        fillLists(0);
        List<String> bad = pageFiles();
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ && bad.contains(name)) {
                throw new IOException("Input/output error");
            }
        });

        assertThatThrownBy(() -> run(keys -> keys.type(name(0)))).isInstanceOf(KeyspaceException.class);
        broker.run(30_000);
        assertThat(broker.engine().damage().all()).isEmpty();
        broker.run(150_000);

        long dropped = broker.giveUp(onlyDamage());
        assertThat(run(Keys::size))
                .as("those that were in memory")
                .isEqualTo(COUNT - dropped)
                .isBetween(1L, COUNT / 2L);
    }

    private long sizeOfLog() {
        return FileKind.SEGMENT.among(broker.disk.names()).stream()
                .mapToLong(name -> broker.disk.contents(name).length)
                .sum();
    }

    private void fillLists(int first) {
        each(
                COUNT,
                (keys, i) -> keys.lists()
                        .push(
                                name(first + i),
                                Side.RIGHT,
                                Bytes.of("<item " + i + ">").array()));
        broker.run(TestBroker.RECLAIM_MILLIS);
    }

    /** Damages, each in a copy of the folder, the pages that have the mark. Returns those that had to be given up. */
    private List<DamageView> damageEachPlace(int count, LongConsumer check) throws IOException {
        broker.stop();
        SimulatedDisk sound = broker.disk;
        List<DamageView> given = new ArrayList<>();
        int damagedCount = 0;
        for (String name : pageFiles()) {
            String text = new String(sound.contents(name), ISO_8859_1);
            for (int at = text.indexOf(MARK); at >= 0; at = text.indexOf(MARK, at + 1)) {
                SimulatedDisk disk = sound.copy();
                byte[] bytes = disk.contents(name);
                bytes[at] ^= 1;
                disk.overwrite(name, bytes);
                if (!new DataInspector(disk, line -> {}).isSound()) {
                    damagedCount++;
                    check.accept(startAndGiveUp(disk, given));
                }
            }
        }
        assertThat(damagedCount).isEqualTo(count);
        return given;
    }

    private long startAndGiveUp(SimulatedDisk disk, List<DamageView> given) throws IOException {
        // Checking the invariants at a start reads every page.
        broker = new TestBroker(disk, OPTIONS);
        long dropped = 0;
        for (DamageView view : broker.engine().damage().all()) {
            given.add(view);
            dropped += broker.giveUp(view);
            assertThat(dropped).isEqualTo(view.messageCount());
        }
        assertThat(broker.engine().problems()).isEmpty();
        broker.stop();
        assertThat(new DataInspector(disk, line -> {}).isSound()).isTrue();
        broker.start();
        return dropped;
    }

    private DamageView onlyDamage() {
        List<DamageView> all = broker.engine().damage().all();
        assertThat(all).singleElement().extracting(DamageView::kind).isEqualTo(DamageView.Kind.PAGE);
        return all.get(0);
    }

    private void flipAll(String text) {
        for (String name : pageFiles()) {
            String all = new String(broker.disk.contents(name), ISO_8859_1);
            broker.disk.overwrite(
                    name, all.replace(text, "=" + text.substring(1)).getBytes(ISO_8859_1));
        }
    }

    private List<String> pageFiles() {
        return FileKind.PAGES.among(broker.disk.names());
    }

    private void each(int count, BiConsumer<Keys, Integer> step) {
        run(keys -> {
            IntStream.range(0, count).forEach(number -> step.accept(keys, number));
            return count;
        });
    }

    private <T> T run(Function<Keys, T> command) {
        return broker.withKeys(command);
    }

    private static Bytes name(int number) {
        return Bytes.of(number + "_;<" + number + ">");
    }
}
