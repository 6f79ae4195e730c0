package dev.braidmq.store.paged;

import static dev.braidmq.store.paged.PagedStore.START;
import static dev.braidmq.store.paged.PagedStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.HeldFiles;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What the map costs, in bytes read, written and kept. */
class PagedMapTest {
    private static final int LIMIT_BYTES = 128 << 10;
    private static final int ENTRIES = 8000;
    private static final int VALUE_BYTES = 100;

    private final PagedStore paged = PagedStore.started(LIMIT_BYTES);

    PagedMapTest() throws IOException {}

    @Test
    void aStoreThatDoesNotUseItHasNoFilesForIt() {
        paged.commit(Edit.remove(key(1)));
        paged.idle(30);

        assertThat(paged.files(FileKind.CHECKPOINT)).hasSize(2);
        assertThat(paged.files(FileKind.PAGES)).isEmpty();
    }

    @Test
    void aStartReadsNoPageAndARankOrADroppedRangeOnlyAFew() throws IOException {
        fillAndRestart();
        assertThat(paged.map.size()).isEqualTo(ENTRIES);
        assertThat(paged.map.blockingBytes()).isZero();

        assertThat(paged.map.rank(key(4321))).isEqualTo(4321);
        PagedCursor selected = paged.map.ascendingFromRank(1234, null);
        assertThat(selected.next()).isTrue();
        assertThat(selected.key()).isEqualTo(key(1234));
        paged.record(Edit.removeRange(key(10), key(ENTRIES - 10)));

        assertThat(paged.map.blockingBytes()).isLessThan(10_000);
        paged.verify();
    }

    @Test
    void aCheckpointWritesOnlyWhatHasChanged() throws IOException {
        fillAndRestart();
        List<String> before = paged.files(FileKind.PAGES);

        paged.commit(Edit.put(key(77), new byte[5]));
        paged.idle(30);

        assertThat(paged.files(FileKind.PAGES))
                .filteredOn(name -> !before.contains(name))
                .hasSize(2)
                .allSatisfy(name -> assertThat(paged.disk.contents(name)).hasSizeLessThan(3000));
    }

    @Test
    void memoryStaysWithinTheLimitInOneLongCommandAndInItsRecovery() throws IOException {
        long mostBytes = 0;
        for (int i = 0; i < ENTRIES; i++) {
            paged.record(Edit.put(key(i), new byte[VALUE_BYTES]));
            mostBytes = Math.max(mostBytes, paged.map.memoryBytes());
        }
        assertThat(mostBytes).isLessThan(LIMIT_BYTES * 5 / 4);
        paged.flush();
        paged.run(paged.sync);

        paged.restart();

        assertThat(paged.map.size()).isEqualTo(ENTRIES);
        assertThat(paged.map.memoryBytes()).isLessThan(LIMIT_BYTES * 5 / 4);
        paged.verify();
    }

    @Test
    void aStartDeletesWhatWasSpilledBeforeTheCrash() throws IOException {
        for (int i = 0; i < ENTRIES; i++) {
            paged.record(Edit.put(key(i), new byte[VALUE_BYTES]));
        }
        paged.flush();
        paged.run(paged.sync);
        List<String> spilled = paged.files(FileKind.PAGES);

        paged.restart();

        assertThat(paged.files(FileKind.PAGES)).hasSameSizeAs(spilled).doesNotContainAnyElementsOf(spilled);
        paged.verify();
    }

    @Test
    void aStartKeepsThePagesThatOnlyTheOlderCheckpointHas() throws IOException {
        paged.fill(100, VALUE_BYTES);
        paged.idle(30);
        List<String> before = paged.files(FileKind.PAGES);
        paged.commit(Edit.removeRange(START, key(100)));
        CompletableFuture<Void> stopped = paged.store.stop();
        paged.drain();
        assertThat(stopped).isCompleted();

        paged.restart();

        assertThat(paged.files(FileKind.PAGES)).isNotEmpty().isEqualTo(before);
    }

    @Test
    void publishersWaitWhileCheckpointsAreBehind() {
        for (int i = 0; i < ENTRIES && paged.store.pressure() == Pressure.NONE; i++) {
            paged.record(Edit.put(key(i), new byte[VALUE_BYTES]));
            paged.flush();
            paged.run(paged.sync);
            paged.run(paged.engine);
        }
        assertThat(paged.store.pressure()).isEqualTo(Pressure.PUBLISHERS);
        assertThat(paged.files(FileKind.PAGES)).isEmpty();

        paged.drain();

        assertThat(paged.store.pressure()).isEqualTo(Pressure.NONE);
    }

    @Test
    void aLoadReadsAheadWithoutBlocking() throws IOException {
        fillAndRestart();
        AtomicInteger calls = new AtomicInteger();

        assertThat(paged.map.load(key(5000), key(5100), calls::incrementAndGet)).isFalse();
        assertThat(calls).hasValue(0);
        paged.drain();

        assertThat(paged.map.load(key(5000), calls::incrementAndGet)).isTrue();
        assertThat(calls).hasValue(1);
        assertThat(paged.map.get(key(5000))).isNotNull();
        assertThat(paged.map.isLoaded(key(5005))).isTrue();
        assertThat(paged.map.isLoaded(key(6000))).isFalse();
        assertThat(paged.map.blockingBytes()).isZero();
    }

    @Test
    void aCursorGoesOnAfterItsLastKeyWhenTheMapChanges() {
        paged.fill(300, VALUE_BYTES);
        List<byte[]> given = new ArrayList<>();

        for (PagedCursor cursor = paged.map.ascending(START, null); cursor.next(); ) {
            paged.commit(Edit.removeRange(START, key(3 * given.size() + 3)));
            given.add(cursor.key());
        }

        assertThat(given).hasSize(100).startsWith(key(0), key(3)).endsWith(key(297));
    }

    @Test
    void spaceComesBackAfterScatteredDeletes() throws IOException {
        fillAndRestart();
        long fullBytes = paged.sizeOf(FileKind.PAGES);

        for (int i = 0; i < ENTRIES; i += 100) {
            paged.commit(Edit.removeRange(key(i), key(i + 90)));
        }
        paged.idle(60);

        assertThat(paged.sizeOf(FileKind.PAGES)).isLessThan(fullBytes / 4);
        List<String> settled = paged.disk.names();
        paged.idle(60);
        assertThat(paged.disk.names()).isEqualTo(settled);
        paged.verify();
    }

    @Test
    void deletingInRandomOrderEmptiesADiskThatIsAtItsWatermark() throws IOException {
        paged.disk.setCapacity(1 << 20);
        int count = 0;
        while (!paged.store.isLowOnSpace()) {
            paged.commit(Edit.put(key(count++), new byte[VALUE_BYTES]));
            paged.store.tick();
        }
        assertThat(count).isGreaterThan(2000);

        for (int i = 0; i < count; i++) {
            for (int waited = 0; paged.store.pressure() == Pressure.EVERYONE; waited++) {
                assertThat(waited).as("seconds waited at delete %d", i).isLessThan(10);
                paged.idle(1);
            }
            paged.commit(Edit.remove(key((int) (i * 104_729L % count))));
            paged.store.tick();
        }
        paged.idle(30);

        assertThat(paged.files(FileKind.PAGES)).isEmpty();
        assertThat(paged.store.isLowOnSpace()).isFalse();
    }

    @Test
    void retiringComesToAnEndOnADiskThatStaysFull() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Folder folder = new Folder(new SimulatedDisk(seed), 1);
            PagedMap map = new PagedMap();
            map.limitMemory(32 << 10);
            map.paging().open(folder, List.of(), 0);
            for (int round = 0; round < 20; round++) {
                for (int i = 0; i < (round == 0 ? 200 : 2); i++) {
                    map.put(key(random.nextInt(200)), new byte[random.nextInt(40)]);
                }
                checkpoint(map, folder, 0);
            }

            for (int count = 0; checkpoint(map, folder, 1); count++) {
                assertThat(count).as("checkpoints with seed %d", seed).isLessThan(200);
            }
        }
    }

    @Test
    void aBackupKeepsThePagesOfItsCheckpoint() throws IOException {
        fillAndRestart();
        CompletableFuture<HeldFiles> holding = paged.store.holdFiles();
        paged.drain();
        paged.commit(Edit.removeRange(START, key(ENTRIES)));
        paged.idle(60);

        SimulatedDisk copy = new SimulatedDisk(2);
        HeldFiles held = holding.join();
        for (Map.Entry<String, Long> file : held.sizes().entrySet()) {
            copy.overwrite(
                    file.getKey(),
                    held.read(file.getKey(), 0, file.getValue().intValue()).array());
        }
        held.close();
        paged.idle(30);

        assertThat(paged.files(FileKind.PAGES)).isEmpty();
        Checked checked = new Checked(copy);
        assertThat(checked.damage).isEmpty();
        assertThat(checked.index.paged().size()).isEqualTo(ENTRIES);
    }

    /** Returns whether it asks for another. */
    private static boolean checkpoint(PagedMap map, Folder folder, long copyBytes) throws IOException {
        FrozenPages pages = map.paging().freeze();
        pages.write(folder, PagedStore.SEGMENT_BYTES, new FrozenPages.Effort(copyBytes, true, true), failure -> {
            throw new AssertionError(failure);
        });
        map.paging().install(pages);
        return pages.hasMoreToRetire();
    }

    private void fillAndRestart() throws IOException {
        paged.fill(ENTRIES, VALUE_BYTES);
        paged.idle(40);
        paged.restart();
    }
}
