package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.braidmq.engine.Backup;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.format1.Format1Upgrade;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.store.Replica;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** The kept folder of format 1 on a simulated disk. The server's tests read all that it holds through clients. */
class UpgradeTest {
    private static final Path KEPT = Path.of("../server/src/test/data/format-1/single");
    private static final long NOTHING_DUE_MILLIS =
            Instant.parse("2026-01-01T00:15:00Z").toEpochMilli();
    private static final Node.Options ALONE = TestBroker.options(0, TestBroker.SEGMENT_BYTES, 2000);
    private static final Node.Options REPLICATED =
            new Node.Options(ALONE.store().asReplica(), ALONE.partBytes(), false);

    private final Logger reporter = (Logger) LoggerFactory.getLogger(Format1Upgrade.class);
    private final ListAppender<ILoggingEvent> reports = new ListAppender<>();
    private final Map<String, byte[]> kept = new TreeMap<>();
    private String segment;

    @BeforeEach
    void readTheKeptFolder() throws IOException {
        try (Stream<Path> files = Files.list(KEPT)) {
            for (Path file : files.toList()) {
                kept.put(file.getFileName().toString(), Files.readAllBytes(file));
            }
        }
        segment = FileKind.SEGMENT.among(List.copyOf(kept.keySet())).get(0);
        reports.start();
        reporter.setLevel(Level.INFO);
        reporter.setAdditive(false);
        reporter.addAppender(reports);
    }

    @AfterEach
    void stopListening() {
        reporter.detachAppender(reports);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPowerCutAtAnyStepLosesNothingAndHarmsNoLinkedCopy(boolean linked) throws IOException {
        List<String> whole = serve(formatOne(0));
        assertThat(whole).hasSizeGreaterThan(50);
        int step = 0;
        for (boolean halted = true; halted; step++) {
            SimulatedDisk disk = formatOne(step);
            Map<String, Supplier<byte[]>> links = new TreeMap<>();
            if (linked) {
                kept.keySet().forEach(name -> links.put(name, disk.hardLink(name)));
            }
            halted = haltsAt(step, disk);
            disk.cutPower();

            if (versionOf(disk, "format") == 1) {
                assertThat(disk.names())
                        .as("what the earlier release finds after step %d", step)
                        .filteredOn(name -> !name.endsWith(".braid-tmp"))
                        .containsExactlyElementsOf(kept.keySet())
                        .allMatch(name -> Arrays.equals(disk.contents(name), kept.get(name)));
            }
            assertThat(serve(disk)).as("after step %d", step).isEqualTo(whole);
            links.forEach((name, link) -> assertThat(Arrays.equals(link.get(), kept.get(name)))
                    .as("the link to %s is unchanged", name)
                    .isTrue());
        }
        assertThat(step).isGreaterThan(100);
    }

    @Test
    void leavesTheBacklogWhereItIsAndNeverReadsAnOldRecordAgain() throws IOException {
        SimulatedDisk disk = formatOne(0);
        Node node = open(disk, ALONE);
        long oldEnd = node.engine.logEnd().address();
        node.engine.start();
        node.run(0);
        disk.cutPower();

        List<String> checkpoints = FileKind.CHECKPOINT.among(disk.names());
        assertThat(checkpoints).hasSize(2).allMatch(name -> versionOf(disk, name) == FileHeader.VERSION);
        assertThat(checkpoints).allMatch(name -> addressOf(disk.contents(name)) > oldEnd);
        assertThat(versionOf(disk, FileKind.SEGMENT.fileName(oldEnd))).isEqualTo(FileHeader.VERSION);
        assertThat(kept.keySet())
                .filteredOn(name -> name.startsWith("log-") || name.startsWith("index-"))
                .hasSize(3)
                .allSatisfy(name -> assertThat(kept.get(name)).startsWith(disk.contents(name)));
    }

    @Test
    void isReportedOnceThoughItsRecordIsReplayed() throws IOException {
        SimulatedDisk disk = formatOne(0);
        Node node = open(disk, ALONE);
        node.engine.start();
        disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.CREATE && name.startsWith("checkpoint-")) {
                throw new SimulatedDisk.Halt();
            }
        });
        assertThat(halts(disk, () -> node.run(0))).isTrue();
        disk.cutPower();

        serve(disk);
        serve(disk);
        serve(new SimulatedDisk(0));

        assertThat(upgradesReported()).isOne();
    }

    @Test
    void aCheckChangesNothingAndASalvagedCopyIsStillToBeUpgraded() throws IOException {
        SimulatedDisk disk = formatOne(0);
        SimulatedDisk salvaged = new SimulatedDisk(0);

        new DataInspector(disk, line -> {}).copyTo(salvaged);

        assertThat(disk.names())
                .containsExactlyElementsOf(kept.keySet())
                .allMatch(name -> Arrays.equals(disk.contents(name), kept.get(name)));
        assertThat(salvaged.names()).allMatch(name -> versionOf(salvaged, name) == FileHeader.VERSION);
        assertThat(upgradesReported()).isZero();
        List<String> served = serve(salvaged);
        assertThat(upgradesReported()).isOne();
        assertThat(served).isEqualTo(serve(disk));
    }

    @Test
    void aBackupThatHoldsAnOldCheckpointRestoresWhole() throws IOException {
        Node node = open(formatOne(0), ALONE);
        CompletableFuture<Backup> begun = node.engine.backUp(Actor.BROKER);
        node.run(0);
        node.engine.start();
        node.run(0);
        Backup backup = begun.join();
        SimulatedDisk restored = new SimulatedDisk(0);

        for (Map.Entry<String, Long> file : backup.sizes().entrySet()) {
            byte[] bytes = new byte[Math.toIntExact(file.getValue())];
            backup.read(file.getKey(), 0, bytes.length).get(bytes);
            restored.overwrite(file.getKey(), bytes);
        }

        assertThat(versionOf(
                        restored, FileKind.CHECKPOINT.among(restored.names()).get(0)))
                .isOne();
        assertThat(serve(restored)).isEqualTo(serve(formatOne(0)));
    }

    /** It has taken a checkpoint and restarted in between, as one that lags may. */
    @Test
    void aFollowerTakesOldBatchesAfterItsOwnUpgradeAndReportsWithTheLeader() throws IOException {
        SimulatedDisk leader = formatOne(0);
        long oldEnd = open(leader.copy(), ALONE).engine.logEnd().address();
        List<String> whole = serve(leader);
        long from = addressOf(kept.get(FileKind.CHECKPOINT.fileName(2)));
        int start = (int) (FileHeader.BYTES + from - FileKind.number(segment));
        SimulatedDisk disk = formatOne(0);
        disk.overwrite(segment, Arrays.copyOf(kept.get(segment), start));

        follow(disk, from, ByteBuffer.wrap(kept.get(segment)).slice(start, (int) (oldEnd - from)));
        assertThat(upgradesReported()).as("only by the leader").isOne();
        byte[] upgraded = leader.contents(FileKind.SEGMENT.fileName(oldEnd));
        follow(disk, oldEnd, ByteBuffer.wrap(upgraded).slice(FileHeader.BYTES, batchBytes(upgraded)));

        assertThat(upgradesReported()).isEqualTo(2);
        assertThat(FileKind.CHECKPOINT.among(disk.names())).allMatch(name -> addressOf(disk.contents(name)) > oldEnd);
        assertThat(serve(disk)).isEqualTo(whole);
        assertThat(upgradesReported()).isEqualTo(2);
    }

    private static void follow(SimulatedDisk disk, long address, ByteBuffer batches) throws IOException {
        Node node = open(disk, REPLICATED);
        Replica replica = node.engine.follow();
        replica.receive(address, batches, true);
        node.run(0);
        assertThat(node.stop()).isTrue();
        node.engine.close();
    }

    /** Returns the size of a segment's first batch. */
    private static int batchBytes(byte[] segment) {
        return ByteBuffer.wrap(segment).getInt(FileHeader.BYTES + 8);
    }

    private long upgradesReported() {
        return reports.list.stream()
                .filter(event -> event.getFormattedMessage().startsWith("Upgraded the data from format 1"))
                .count();
    }

    private SimulatedDisk formatOne(long seed) {
        SimulatedDisk disk = new SimulatedDisk(seed);
        kept.forEach(disk::overwrite);
        return disk;
    }

    private interface Work {
        void run() throws IOException;
    }

    private static boolean haltsAt(int step, SimulatedDisk disk) throws IOException {
        AtomicInteger left = new AtomicInteger(step);
        disk.setHook((kind, name) -> {
            if (left.getAndDecrement() <= 0) {
                throw new SimulatedDisk.Halt();
            }
        });
        return halts(disk, () -> {
            Node node = new Node(disk, ALONE, step, NOTHING_DUE_MILLIS);
            node.engine.start();
            node.run(0);
        });
    }

    private static boolean halts(SimulatedDisk disk, Work work) throws IOException {
        try {
            work.run();
            return false;
        } catch (SimulatedDisk.Halt halt) {
            return true;
        } finally {
            disk.setHook((kind, name) -> {});
        }
    }

    private static Node open(SimulatedDisk disk, Node.Options options) throws IOException {
        return new Node(disk, options, 1, NOTHING_DUE_MILLIS);
    }

    /** Starts and stops a broker, checks its folder, and describes what it held. */
    private static List<String> serve(SimulatedDisk disk) throws IOException {
        Node node = open(disk, ALONE);
        node.engine.start();
        node.run(0);
        Catalog catalog = node.engine.catalog();
        List<String> vhosts = node.engine.vhosts().names();
        List<String> held = new ArrayList<>(vhosts);
        node.engine.users().all().forEach(user -> held.add(user.name()));
        held.addAll(describe(catalog.queues(vhosts), queue -> List.of(queue.backlog(), queue.bodyBytes())));
        held.addAll(describe(catalog.topics(vhosts), topic -> List.of(topic.partitions(), topic.delayed())));
        held.addAll(describe(catalog.lists(vhosts), list -> list));
        held.addAll(describe(catalog.bindings(vhosts), binding -> binding));
        assertThat(node.stop()).isTrue();
        node.engine.close();
        DataInspector check = new DataInspector(disk, held::add);
        assertThat(check.isSound()).as("%s", held).isTrue();
        held.add(check.soundMessages() + " messages");
        return held;
    }

    private static <T> List<String> describe(Roster<T> roster, Function<T, Object> facts) {
        return IntStream.range(0, roster.size())
                .mapToObj(index -> roster.name(index) + " " + facts.apply(roster.view(index)))
                .sorted()
                .toList();
    }

    private static int versionOf(SimulatedDisk disk, String name) {
        return ByteBuffer.wrap(disk.contents(name)).getInt(8);
    }

    private static long addressOf(byte[] checkpoint) {
        return new FieldReader(ByteBuffer.wrap(checkpoint).position(FileHeader.BYTES)).number();
    }
}
