package dev.braidmq.engine.scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, members and pending entries that are many times the size of the cache. */
class PagedKeysTest {
    private static final int CACHE_BYTES = 64 << 10;
    private static final Node.Options OPTIONS = TestBroker.SMALL.withKeyCache(CACHE_BYTES);
    private static final Bytes KEY = Bytes.of("key");
    private static final Bytes GROUP = Bytes.of("group");
    private static final double[] SCORES = {Double.NEGATIVE_INFINITY, -2.5, -0.0, 0, 1, 1e18, Double.POSITIVE_INFINITY};

    private final SimulatedDisk disk = new SimulatedDisk(1);

    private TestBroker broker = new TestBroker(disk, OPTIONS);

    PagedKeysTest() throws IOException {}

    @Test
    void keysOfEveryTypeKeepToTheCacheAndSurviveACrash() throws IOException {
        each(1500, (keys, i) -> {
            keys.hashes().set(name("hash", i), KEY, bytes("field", i));
            keys.lists().push(name("list", i), Side.LEFT, bytes("item", i));
            keys.streams().add(name("stream", i), new StreamId(1, i), List.of(bytes("entry", i)));
            keys.strings().set(name("x".repeat(200), i), bytes("y".repeat(900), i), false);
            assertThat(keys.memoryBytes()).isLessThan(2 * CACHE_BYTES);
        });
        broker.run(TestBroker.RECLAIM_MILLIS);
        each(500, (keys, i) -> keys.remove(name("hash", i)));
        crash();

        assertThat(run(Keys::size)).isEqualTo(5500);
        assertThat(broker.engine().catalog().lists(List.of("/")).size()).isEqualTo(1500);
        each(1500, (keys, i) -> {
            assertThat(keys.hashes().get(name("hash", i), KEY)).isEqualTo(i < 500 ? null : bytes("field", i));
            assertThat(keys.lists().range(name("list", i), 0, 9)).containsExactly(bytes("item", i));
            assertThat(keys.streams().firstId(name("stream", i))).isEqualTo(new StreamId(1, i));
            assertThat(keys.strings().get(name("x".repeat(200), i))).isEqualTo(bytes("y".repeat(900), i));
        });
    }

    /** Long names make some hundreds of lists too many to look at. */
    @Test
    void waitingJobsAreCountedAndTheLargestFoundAmongMoreListsThanAreLookedAt() throws IOException {
        each(300, (keys, i) -> keys.lists().push(name("l".repeat(4000), i), Side.LEFT, bytes("item", i)));
        each(1000, (keys, i) -> {
            keys.lists().push(KEY, Side.LEFT, bytes("item", i));
            keys.sortedSets().put(Bytes.of("schedule"), name("job", i), i);
        });
        broker.run(TestBroker.RECLAIM_MILLIS);
        each(100, (keys, i) -> keys.remove(name("l".repeat(4000), i)));
        each(100, (keys, i) -> keys.lists().push(name("m".repeat(4000), i), Side.LEFT, bytes("item", i)));
        each(1, (keys, i) -> keys.move(KEY, 0, GROUP));
        crash();

        var catalog = broker.engine().catalog();
        assertThat(catalog.waitingJobs(List.of("/"))).containsEntry("/", new WaitingJobs(301, 1300, 0, 0, 1000, 0));
        var looked = catalog.redisBacklogs(List.of("/"));
        assertThat(IntStream.range(0, looked.size()).mapToObj(looked::name))
                .hasSizeLessThan(300)
                .contains("group", "schedule");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aSortedSetAgreesWithItsModel(long seed) throws IOException {
        Random random = new Random(seed);
        Map<Bytes, Scored> model = new HashMap<>();
        for (int round = 0; round < 4; round++) {
            each(600, (keys, i) -> {
                Bytes member = name("m".repeat(random.nextInt(3) * 100), random.nextInt(300));
                double score = random.nextBoolean() ? SCORES[random.nextInt(SCORES.length)] : random.nextInt(99) - 50;
                if (random.nextInt(4) == 0) {
                    assertThat(keys.sortedSets().remove(KEY, member)).isEqualTo(model.remove(member) != null);
                } else {
                    Scored old = model.get(member);
                    assertThat(keys.sortedSets().put(KEY, member, score)).isEqualTo(old);
                    model.put(member, old != null && old.score() == score ? old : new Scored(member, score));
                }
            });
            crash();
            List<Scored> sorted = model.values().stream()
                    .sorted((a, b) -> a.isBefore(b) ? -1 : b.isBefore(a) ? 1 : 0)
                    .toList();
            each(sorted.size(), (keys, rank) -> {
                Scored scored = sorted.get(rank);
                SortedSets sets = keys.sortedSets();
                assertThat(sets.rank(KEY, scored.member())).isEqualTo(rank);
                assertThat(sets.range(KEY, rank, rank + 1)).containsExactly(scored);
                assertThat(sets.countLeading(KEY, other -> other.isBefore(scored)))
                        .isEqualTo(rank);
                assertThat(sets.countBelow(KEY, scored.score(), true))
                        .isEqualTo(sorted.stream()
                                .filter(other -> other.score() <= scored.score())
                                .count());
            });
        }
    }

    @Test
    void longMembersThatBeginAlikeKeepTheirOrder() throws IOException {
        String head = "m".repeat(16 << 10);
        List<String> tails = new ArrayList<>(List.of("", "\0"));
        // Those that go down, and those that go up, use up the room between labels.
        IntStream.range(0, 12).forEach(i -> tails.addAll(List.of("a" + (char) ('z' - i), "z" + (char) ('a' + i))));
        new Random(1).ints(14, 0, 1000).forEach(i -> tails.add("k" + i + ";" + tails.size()));
        each(
                tails.size(),
                (keys, i) -> keys.sortedSets().put(KEY, Bytes.of(head + tails.get(i)), i % 2 == 0 ? 0 : -0.0));
        each(1, (keys, i) -> keys.sortedSets().remove(KEY, Bytes.of(head + tails.remove(9))));
        crash();

        List<Bytes> sorted =
                tails.stream().sorted().map(tail -> Bytes.of(head + tail)).toList();
        List<Scored> found = run(keys -> keys.sortedSets().range(KEY, 0, 99));
        assertThat(found.stream().map(scored -> sorted.indexOf(scored.member())))
                .isEqualTo(IntStream.range(0, sorted.size()).boxed().toList());
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    @Test
    void aScanMeetsOnceWhatStaysThoughItIsReplacedAndTheBrokerRestarts() throws IOException {
        each(500, (keys, i) -> {
            keys.sets().add(name("set", i), KEY);
            keys.sets().add(KEY, name("set", i));
        });
        List<Bytes> metKeys = new ArrayList<>();
        List<Bytes> metMembers = new ArrayList<>();
        long[] cursors = {0, 0};
        for (int page = 0; page < 10; page++) {
            int number = page;
            each(1, (keys, i) -> {
                Scan ofKeys = keys.scan(cursors[0], number < 9 ? 50 : 51);
                Scan ofMembers = keys.sets().scan(KEY, cursors[1], 50);
                assertThat(ofMembers.names()).hasSize(50);
                metKeys.addAll(ofKeys.names());
                metMembers.addAll(ofMembers.names());
                cursors[0] = ofKeys.cursor();
                cursors[1] = ofMembers.cursor();
                keys.strings().set(name("set", number), bytes("replaced", number), false);
                keys.copy(name("set", 499), 0, name("set", 10 + number));
                keys.sets().add(name("new", number), KEY);
                keys.sets().add(KEY, name("new", number));
            });
            crash();
        }

        List<Bytes> stayed =
                IntStream.range(0, 500).mapToObj(i -> name("set", i)).toList();
        assertThat(cursors).containsOnly(0);
        assertThat(metMembers).containsExactlyInAnyOrderElementsOf(stayed);
        assertThat(metKeys).hasSize(501).containsAll(stayed).contains(KEY);
    }

    @Test
    void keysExpireThatNobodyLooksAtAndOnlyAtTheirLastTime() throws IOException {
        each(1000, (keys, i) -> {
            keys.strings().set(name("lock", i), bytes("token", i), false);
            keys.expireAt(name("lock", i), keys.nowMillis() + 5000);
        });
        each(100, (keys, i) -> keys.expireAt(name("lock", i), keys.nowMillis() + 60_000));
        each(10, (keys, i) -> keys.persist(name("lock", i)));

        broker.run(6000);
        assertThat(run(Keys::size)).isEqualTo(100);
        crash();
        broker.run(60_000);

        assertThat(run(Keys::size)).isEqualTo(10);
        assertThat(run(Keys::expiringCount)).isZero();
    }

    @Test
    void aLargeKeyMovesWithoutItsMembersAndOutlivesTheDatabaseThatItLeft() throws IOException {
        each(2000, (keys, i) -> {
            keys.sets().add(KEY, name("member", i));
            keys.sets().add(GROUP, name("member", i));
        });
        broker.run(TestBroker.RECLAIM_MILLIS);
        long before = broker.engine().committedAddress();

        each(1, (keys, i) -> {
            keys.move(KEY, 3, Bytes.of("moved"));
            keys.flush();
        });

        assertThat(broker.engine().committedAddress() - before).isLessThan(1000);
        crash();
        each(1, (keys, i) -> {
            keys.select(3);
            assertThat(keys.sets().names(Bytes.of("moved"))).hasSize(2000).startsWith(name("member", 0));
            keys.flush();
        });
        assertThat(broker.engine().invariantsHold()).isTrue();
        broker.run(3 * TestBroker.RECLAIM_MILLIS);
        assertThat(pageFiles()).isEmpty();
    }

    @Test
    void pendingEntriesArePagedAndClaimedAndGoWithTheirConsumer() throws IOException {
        each(3000, (keys, i) -> {
            keys.streams().add(KEY, new StreamId(1, i), List.of(bytes("entry", i)));
            if (i == 0) {
                keys.streams().groups().set(KEY, GROUP, StreamId.MIN, 0);
            }
            keys.streams().groups().readNew(KEY, GROUP, name("consumer", i % 3), 1, true);
        });
        broker.run(TestBroker.RECLAIM_MILLIS);
        each(300, (keys, i) -> keys.streams().groups().acknowledge(KEY, GROUP, new StreamId(1, i)));
        PendingEntry claimed = new PendingEntry(new StreamId(1, 301), name("consumer", 0), 5, 2);
        each(1, (keys, i) -> keys.streams().groups().setPending(KEY, GROUP, claimed));
        crash();

        each(1, (keys, i) -> {
            StreamGroups groups = keys.streams().groups();
            assertThat(groups.removeConsumer(KEY, GROUP, name("consumer", 1))).isEqualTo(899);
            assertThat(groups.pending(KEY, GROUP, null).size()).isEqualTo(1801);
            assertThat(groups.pending(KEY, GROUP, null).lastId()).isEqualTo(new StreamId(1, 2999));
            assertThat(groups.pending(KEY, GROUP, name("consumer", 0)).from(new StreamId(1, 301), 1))
                    .containsExactly(claimed);
        });
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    @Test
    void aNameThatNoKeyCanHaveStaysOutOfTheCache() {
        each(1, (keys, i) -> keys.sets().add(KEY, KEY));

        each(1, (keys, i) -> {
            assertThat(keys.type(name("x".repeat(1 << 20), i))).isNull();
            assertThat(keys.memoryBytes()).isLessThan(CACHE_BYTES);
        });
    }

    @Test
    void longNamesOfConsumersCountForTheCopiesThatFilingMakes() throws IOException {
        startWithStreamOfAtMost500kB(KEY);

        each(7, (keys, i) -> keys.streams().groups().see(KEY, GROUP, name("c".repeat(10_000), i)));

        assertThatThrownBy(() -> run(keys -> keys.streams().groups().see(KEY, GROUP, KEY)))
                .hasMessageContaining("500000 bytes of memory");
    }

    /** A stream that is just below its limit would take one of a job's two events. */
    @Test
    void aLinkMakesNoPartOfAJobWhoseEventsHaveNoRoom() throws IOException {
        Bytes events = Bytes.of("bull:q:events");
        startWithStreamOfAtMost500kB(events);
        while (run(keys -> keys.memoryBytes(events)) < 499_700) {
            run(keys -> keys.streams().groups().see(events, GROUP, name("", (int) keys.memoryBytes(events))));
        }
        broker.declare("in");
        broker.publish("in", 0, 1);
        broker.session()
                .links()
                .add(new LinkSpec(
                        Address.parse("queue:in"),
                        Address.parse("list:bull:q:wait"),
                        "",
                        Side.RIGHT,
                        ListFormat.parse("bullmq:job")));
        broker.run(2000);

        assertThat(broker.session().links().list().get(0).problem()).contains("'bull:q:events' cannot grow");
        assertThat(broker.count("in")).isOne();
        assertThat(run(Keys::size)).isOne();

        run(keys -> keys.remove(events));
        broker.run(60_000);
        long waiting = run(keys -> keys.lists().size(Bytes.of("bull:q:wait")));
        assertThat(waiting).isOne();
    }

    @Test
    void aDamagedPageCostsOnlyItsKeysAndSalvageNamesThem() throws IOException {
        each(1000, (keys, i) -> keys.strings().set(name("job", i), bytes("<data>", i), false));
        stopAndDamage("<data>500;");
        broker.start();

        assertThatThrownBy(() -> run(keys -> keys.strings().get(name("job", 500))))
                .isInstanceOf(KeyspaceException.class)
                .hasMessageContaining("pages-");
        assertThatThrownBy(() -> run(keys -> keys.remove(name("job", 500)))).isInstanceOf(KeyspaceException.class);
        String obstacle = run(keys -> keys.whyCannotGrow(name("job", 500)));
        assertThat(obstacle).contains("pages-");
        each(400, (keys, i) -> keys.strings().set(name("job", i), bytes("changed", i), false));
        broker.run(TestBroker.RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).isNotEmpty();
        broker.stop();

        List<String> findings = salvage();
        assertThat(findings).anyMatch(line -> line.contains("lost: key 'job500;' in database 0"));
        long lostCount =
                findings.stream().filter(line -> line.startsWith("lost: key")).count();
        assertThat(run(Keys::size)).isEqualTo(1000 - lostCount).isGreaterThan(950);
        byte[] changed = run(keys -> keys.strings().get(name("job", 7)));
        assertThat(changed).isEqualTo(bytes("changed", 7));
    }

    @Test
    void keysWhoseIndexIsDamagedStayInMemoryAndInCheckpoints() throws IOException {
        Bytes last = Bytes.of("<the last list>");
        each(1000, (keys, i) -> keys.lists().push(name("list", i), Side.LEFT, bytes("item", i)));
        each(1, (keys, i) -> keys.lists().push(last, Side.LEFT, bytes("item", i)));
        stopAndDamage(last.toString(), true);
        broker.start();

        each(20, (keys, i) -> keys.lists().push(name("list0;late", i), Side.LEFT, bytes("z".repeat(300), i)));
        each(400, (keys, i) -> keys.lists().size(name("list", i)));
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.stop();
        broker.start();

        each(
                20,
                (keys, i) -> assertThat(keys.lists().range(name("list0;late", i), 0, 9))
                        .containsExactly(bytes("z".repeat(300), i)));
        broker.stop();
        salvage();
        assertThat(broker.engine().catalog().lists(List.of("/")).size()).isEqualTo(1021);
    }

    @Test
    void aDamagedPageOfMembersRefusesTheirEditsAndSalvageKeepsTheRest() throws IOException {
        each(1000, (keys, i) -> keys.sortedSets().put(KEY, name("<member>", i), i));
        stopAndDamage("<member>500;");
        broker.start();

        assertThatThrownBy(() -> run(keys -> keys.sortedSets().remove(KEY, name("<member>", 500))))
                .isInstanceOf(KeyspaceException.class);
        each(100, (keys, i) -> keys.sortedSets().remove(KEY, name("<member>", i)));
        broker.stop();

        salvage();
        List<Scored> left = run(keys -> keys.sortedSets().range(KEY, 0, 1000));
        assertThat(left)
                .hasSizeBetween(850, 900)
                .allMatch(one -> one.member().equals(name("<member>", (int) one.score())));
    }

    private void startWithStreamOfAtMost500kB(Bytes key) throws IOException {
        broker = new TestBroker(new SimulatedDisk(2), OPTIONS.withHeap(new HeapPlan(1L << 30, 400_000, false)));
        each(1, (keys, i) -> {
            keys.streams().create(key);
            keys.streams().groups().set(key, GROUP, StreamId.MIN, 0);
        });
    }

    private void stopAndDamage(String text) throws IOException {
        stopAndDamage(text, false);
    }

    /** Damages the pages that hold a text, or in each file only the last, which is then that of the last index. */
    private void stopAndDamage(String text, boolean onlyLast) throws IOException {
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.stop();
        for (String name : pageFiles()) {
            byte[] bytes = disk.contents(name);
            String all = new String(bytes, ISO_8859_1);
            for (int at = all.lastIndexOf(text); at >= 0; at = onlyLast ? -1 : all.lastIndexOf(text, at - 1)) {
                bytes[at] ^= 1;
            }
            disk.overwrite(name, bytes);
        }
    }

    /** Goes on with a salvaged copy of the stopped broker. */
    private List<String> salvage() throws IOException {
        List<String> findings = new ArrayList<>();
        SimulatedDisk copy = new SimulatedDisk(2);
        new DataInspector(disk, findings::add).copyTo(copy);
        assertThat(new DataInspector(copy, findings::add).isSound()).isTrue();
        broker = new TestBroker(copy, OPTIONS);
        assertThat(broker.engine().invariantsHold()).isTrue();
        return findings;
    }

    private List<String> pageFiles() {
        return disk.names().stream().filter(name -> name.endsWith(".pgs")).toList();
    }

    private void crash() throws IOException {
        assertThat(broker.engine().invariantsHold()).isTrue();
        broker.cutPowerAndStart();
    }

    /** Runs so many steps, in commands of up to 50. */
    private void each(int count, BiConsumer<Keys, Integer> step) {
        for (int from = 0; from < count; from += 50) {
            IntStream numbers = IntStream.range(from, Math.min(count, from + 50));
            run(keys -> {
                numbers.forEach(number -> step.accept(keys, number));
                return count;
            });
        }
    }

    private <T> T run(Function<Keys, T> command) {
        return broker.withKeys(command);
    }

    private static Bytes name(String start, int number) {
        return Bytes.of(bytes(start, number));
    }

    private static byte[] bytes(String start, int number) {
        return Text.encode(start + number + ";");
    }
}
