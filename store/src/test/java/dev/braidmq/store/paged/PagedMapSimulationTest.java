package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.store.Pressure;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Random edits and reads against a sorted map, through power cuts and a full disk. More seeds: -Dpaged.seeds=N. */
class PagedMapSimulationTest {
    private static final int STEPS = 2500;

    private final Set<String> seen = new TreeSet<>();
    private Predicate<String> unsynced = name -> false;
    private SplittableRandom random;
    private PagedStore paged;
    private int keys;
    private int stepsToHalt;
    private boolean inBackground;

    @Test
    void itAgreesWithASortedMapWhateverHappensToTheDisk() throws IOException {
        for (int seed = 0; seed < Integer.getInteger("paged.seeds", 12); seed++) {
            try {
                simulate(seed);
            } catch (AssertionError | RuntimeException | IOException e) {
                throw new AssertionError("seed " + seed + " failed", e);
            }
        }

        assertThat(seen).contains("spill", "spill in recovery", "halt at a page file", "older checkpoint", "load");
    }

    @Test
    void itFailsIfPageFilesAreNotSynced() {
        unsynced = FileKind.PAGES::matches;

        assertThatThrownBy(() -> {
                    for (int seed = 0; seed < 100; seed++) {
                        simulate(seed);
                    }
                })
                .hasMessageContaining(".pgs is damaged");
    }

    private void simulate(int seed) throws IOException {
        random = new SplittableRandom(seed);
        keys = 50 << random.nextInt(7);
        stepsToHalt = -1;
        paged = new PagedStore(new SimulatedDisk(seed), anyLimit());
        paged.disk.setCapacity(1L << 30);
        paged.disk.ignoreSyncs(unsynced);
        paged.disk.setHook(this::beforeStep);
        paged.open();
        for (int i = 0; i < STEPS; i++) {
            try {
                step();
            } catch (SimulatedDisk.Halt halt) {
                recover();
            }
        }
        stepsToHalt = -1;
        paged.disk.free();
        paged.idle(30);
        paged.verify();
        requireExactCounts();

        paged.commit(Edit.removeRange(PagedStore.START, new byte[] {-1, -1, -1, -1}));
        paged.idle(60);

        assertThat(paged.files(FileKind.PAGES)).isEmpty();
        assertThat(paged.files(FileKind.PACK)).isEmpty();
        assertThat(paged.store.problems()).isEmpty();
    }

    private long anyLimit() {
        return 4096L << random.nextInt(7);
    }

    private void step() {
        int choice = random.nextInt(1000);
        if (choice < 450) {
            edit();
        } else if (choice < 550) {
            read();
        } else if (choice < 960) {
            runAThread();
        } else if (choice < 985) {
            paged.store.tick();
        } else if (choice < 990) {
            paged.disk.free();
        } else if (choice < 992) {
            paged.disk.fill(random.nextInt(20_000));
        } else if (choice < 996) {
            stepsToHalt = random.nextInt(200);
        } else if (paged.store.pressure() != Pressure.EVERYONE) {
            // One long command, which no checkpoint can keep up with.
            for (int i = 0; i < 60; i++) {
                paged.record(Edit.put(anyKey(), anyValue()));
            }
        }
        TreeInvariants.check(paged.map);
    }

    private void runAThread() {
        ArrayDeque<Runnable> thread = List.of(paged.engine, paged.engine, paged.sync, paged.reads, paged.maintenance)
                .get(random.nextInt(5));
        inBackground = thread == paged.maintenance || thread == paged.reads;
        paged.run(thread);
        inBackground = false;
    }

    /** The engine goes on while another thread is at the disk. */
    private void beforeStep(SimulatedDisk.Step step, String name) {
        if (stepsToHalt-- == 0) {
            seen.add(FileKind.PAGES.matches(name) ? "halt at a page file" : "halt");
            throw new SimulatedDisk.Halt();
        }
        if (step == SimulatedDisk.Step.CREATE && FileKind.PAGES.matches(name) && !inBackground) {
            seen.add(paged.store == null ? "spill in recovery" : "spill");
        }
        if (inBackground && random.nextInt(4) == 0) {
            inBackground = false;
            edit();
            read();
            inBackground = true;
        }
    }

    private void recover() throws IOException {
        inBackground = false;
        stepsToHalt = -1;
        if (random.nextBoolean()) {
            paged.disk.cutPower();
        } else {
            paged.disk.kill();
        }
        paged.disk.free();
        List<String> checkpoints = paged.files(FileKind.CHECKPOINT);
        if (checkpoints.size() > 1 && random.nextBoolean()) {
            seen.add("older checkpoint");
            paged.disk.overwrite(checkpoints.get(checkpoints.size() - 1), new byte[0]);
        }
        paged.limitBytes = anyLimit();
        stepsToHalt = random.nextInt(3) == 0 ? random.nextInt(100) : -1;
        try {
            paged.open();
        } catch (SimulatedDisk.Halt again) {
            stepsToHalt = -1;
            paged.restart();
        }
        stepsToHalt = -1;
        paged.verify();
    }

    private void edit() {
        if (paged.store.pressure() == Pressure.EVERYONE) {
            return;
        }
        int choice = random.nextInt(100);
        if (choice < 60) {
            paged.record(Edit.put(anyKey(), anyValue()));
        } else if (choice < 70) {
            paged.recordWithBlob(anyKey(), anyValue());
        } else if (choice < 98) {
            byte[] present = paged.model.ceilingKey(anyKey());
            paged.record(Edit.remove(present == null || choice < 75 ? anyKey() : present));
        } else {
            int from = random.nextInt(keys);
            paged.record(Edit.removeRange(key(from), key(from + random.nextInt(keys >> random.nextInt(5)))));
        }
        if (random.nextInt(3) == 0) {
            paged.flush();
        }
    }

    private void read() {
        byte[] from = anyKey();
        byte[] to = random.nextInt(5) == 0 ? null : anyKey();
        PagedMap map = paged.map;
        NavigableMap<byte[], Edit> range = PagedStore.range(paged.model, from, to);
        int rank = paged.model.headMap(from).size();
        switch (random.nextInt(7)) {
            case 0 -> {
                Edit put = paged.model.get(from);
                assertThat(map.get(from)).isEqualTo(put == null ? null : put.value());
                assertThat(map.held(from)).isEqualTo(put == null ? List.of() : put.held());
                assertThat(map.rank(from)).isEqualTo(rank);
            }
            case 1 -> assertThat(map.totals(from, to)).isEqualTo(totalsOf(range));
            case 2 -> requireStart(map.ascending(from, to), range);
            case 3 -> requireStart(map.descending(from, to), range.descendingMap());
            case 4 -> requireStart(map.ascendingFromRank(rank, to), range);
            case 5 ->
                requireStart(
                        map.descendingFromRank(rank - 1, PagedStore.START),
                        paged.model.headMap(from, false).descendingMap());
            default -> map.load(from, to, () -> seen.add("load"));
        }
    }

    private static void requireStart(PagedCursor cursor, NavigableMap<byte[], Edit> expected) {
        expected.entrySet().stream().limit(20).forEach(entry -> PagedStore.requireNext(cursor, entry));
        assertThat(cursor.next()).isEqualTo(expected.size() > 20);
    }

    private static Totals totalsOf(Map<byte[], Edit> range) {
        long bytes = 0;
        long heldBytes = 0;
        for (Map.Entry<byte[], Edit> entry : range.entrySet()) {
            bytes += entry.getKey().length + entry.getValue().value().length;
            heldBytes += entry.getValue().held().stream()
                    .mapToLong(held -> held.blob().sizeBytes())
                    .sum();
        }
        return new Totals(range.size(), bytes, heldBytes);
    }

    /** The counts that each checkpoint has taken from the one before are those of a walk through all pages. */
    private void requireExactCounts() throws IOException {
        PagedImage image = paged.map.paging().freeze().image();
        paged.map.paging().thaw();
        Folder folder = Folder.open(paged.disk);
        try (PageReader reader = new PageReader(folder)) {
            PageCensus census = new PageCensus(folder, reader, failure -> {
                throw new UncheckedIOException(failure);
            });
            census.take(image.root, PagedImage.EMPTY, Long.MAX_VALUE);
            assertThat(image.files).isEqualTo(census.files());
        }
    }

    private byte[] anyKey() {
        byte[] key = key(random.nextInt(keys));
        return switch (random.nextInt(50)) {
            case 0 -> Arrays.copyOf(key, random.nextInt(key.length));
            case 1 -> Arrays.copyOf(key, key.length + random.nextInt(300));
            default -> key;
        };
    }

    /** The first byte goes through all values, signed or not, but the highest. */
    private byte[] key(int number) {
        return ByteBuffer.allocate(5)
                .put((byte) Math.min(254, number * 254L / keys))
                .putInt(number)
                .array();
    }

    private byte[] anyValue() {
        byte[] value = new byte[random.nextInt(random.nextInt(30) == 0 ? 1500 : 40)];
        random.nextBytes(value);
        return value;
    }
}
