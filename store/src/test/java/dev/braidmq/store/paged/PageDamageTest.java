package dev.braidmq.store.paged;

import static dev.braidmq.store.paged.PagedStore.START;
import static dev.braidmq.store.paged.PagedStore.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PageDamageTest {
    private static final int ENTRIES = 300;

    private final PagedStore paged = PagedStore.started(64 << 10);

    PageDamageTest() throws IOException {
        for (int i = 0; i < ENTRIES; i++) {
            paged.recordWithBlob(key(i), valueOf(i));
            paged.flush();
            paged.drain();
        }
        paged.idle(40);
    }

    @Test
    void aFlippedByteCostsOnlyItsPageAndSalvageKeepsTheRest() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<String> files = paged.files(FileKind.PAGES);
        int trialsWithLoss = 0;
        for (int trial = 0; trial < 30; trial++) {
            SimulatedDisk disk = paged.disk.copy();
            String name = files.get(random.nextInt(files.size()));
            flip(disk, name, random.nextInt(FileHeader.BYTES, disk.contents(name).length));
            List<String> names = disk.names();

            Checked checked = new Checked(disk);
            SimulatedDisk salvaged = new SimulatedDisk(0);
            checked.inspection.copyTo(salvaged);

            assertThat(disk.names()).isEqualTo(names);
            assertThat(checked.lost).hasSizeLessThan(2).hasSameSizeAs(checked.damage);
            trialsWithLoss += checked.lost.size();
            PagedStore copy = paged.reopenedOn(salvaged);
            for (UnreadablePageException page : checked.lost) {
                Map<byte[], Edit> gone = PagedStore.range(copy.model, page.from(), page.to());
                assertThat(gone).hasSize((int) page.count());
                gone.clear();
            }
            copy.verify();
        }
        assertThat(trialsWithLoss)
                .as("flips that hit a live page, and not garbage")
                .isGreaterThan(10);
    }

    @Test
    void whatNeedsADamagedPageFailsAndChangesNothing() throws IOException {
        damageTheEntry(150);

        assertThatThrownBy(() -> paged.map.get(key(150)))
                .isInstanceOf(UnreadablePageException.class)
                .hasMessageContaining(".pgs is damaged");
        assertThatThrownBy(() -> paged.map.put(key(150), START)).isInstanceOf(UnreadablePageException.class);
        assertThatThrownBy(() -> paged.map.removeRange(PagedCursor.justAbove(key(150)), key(290)))
                .isInstanceOf(UnreadablePageException.class);

        assertThat(paged.map.size()).isEqualTo(ENTRIES);
        assertThat(paged.map.get(key(280))).isEqualTo(valueOf(280));
        assertThat(paged.map.damage().all()).singleElement().asString().contains("fails its checksum");
        TreeInvariants.check(paged.map);
    }

    @Test
    void aFlippedByteInABranchIsMendedByItsParity() throws IOException {
        paged.restart();
        StoredPage root = (StoredPage) paged.map.tree.root;
        assertThat(root.level).isPositive();
        flip(paged.disk, FileKind.PAGES.fileName(root.file), root.position + 3);

        paged.restart();

        paged.verify();
    }

    @Test
    void workThatCannotBeRefusedDropsThePageAndTellsItsOwner() throws IOException {
        damageTheEntry(150);
        List<byte[]> dropped = new ArrayList<>();
        paged.map.own(0, 255, new PageOwner() {
            @Override
            public String lossIn(byte[] from, byte[] to) {
                return "entries";
            }

            @Override
            public void dropped(byte[] from, byte[] to) {
                dropped.addAll(List.of(from, to));
            }
        });

        byte[] old = paged.map.despiteDamage(() -> paged.map.put(key(150), START));

        assertThat(old).isNull();
        assertThat(dropped).hasSize(2);
        assertThat(paged.map.size())
                .isEqualTo(ENTRIES
                        + 1
                        - PagedStore.range(paged.model, dropped.get(0), dropped.get(1))
                                .size());
        assertThat(paged.map.damage().all()).isEmpty();
        TreeInvariants.check(paged.map);
    }

    @Test
    void theBlobsOfADamagedPageStayUntilItIsDropped() throws IOException {
        SimulatedDisk sound = paged.disk.copy();
        String name = damageTheEntry(150);
        paged.commit(Edit.removeRange(START, key(140)));
        paged.commit(Edit.removeRange(key(160), key(ENTRIES)));
        paged.idle(60);

        paged.disk.overwrite(name, sound.contents(name));
        paged.restart();
        paged.verify();

        damageTheEntry(150);
        paged.commit(Edit.removeRange(START, key(ENTRIES)));
        paged.idle(60);
        assertThat(paged.files(FileKind.PAGES)).isEmpty();
    }

    @Test
    void aStartWhoseRecordsCannotDoWithoutADamagedPageIsRefusedAndLeavesTheFolderAsItWas() throws IOException {
        for (int i = 0; i < ENTRIES; i++) {
            paged.record(Edit.put(key(i), new byte[400]));
        }
        paged.flush();
        paged.run(paged.sync);
        paged.disk.kill();
        flipEntry(290);
        List<String> names = paged.disk.names();

        assertThatThrownBy(paged::open).isInstanceOf(DamageException.class).hasMessageContaining(".pgs");

        assertThat(paged.disk.names()).isEqualTo(names);
    }

    @Test
    void readsThatFailDuringCheckpointsLoseNoPageAndLeakNoFile() throws IOException {
        paged.record(Edit.removeRange(key(5), key(ENTRIES - 5)));
        paged.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ && FileKind.PAGES.matches(name)) {
                throw new IOException("Input/output error");
            }
        });
        paged.idle(30);
        paged.disk.setHook((step, name) -> {});
        paged.restart();
        paged.verify();

        paged.commit(Edit.remove(key(0)));
        paged.idle(40);

        assertThat(paged.sizeOf(FileKind.PAGES)).isLessThan(4000);
        paged.verify();
    }

    private static byte[] valueOf(int number) {
        return ("the value of entry " + number + ".".repeat(50)).getBytes(StandardCharsets.US_ASCII);
    }

    private String damageTheEntry(int number) throws IOException {
        String name = flipEntry(number);
        paged.restart();
        return name;
    }

    /** Damages every copy of an entry, and returns the newest file that has one. */
    private String flipEntry(int number) {
        String newest = null;
        for (String name : paged.files(FileKind.PAGES)) {
            int at = new String(paged.disk.contents(name), StandardCharsets.ISO_8859_1)
                    .indexOf(new String(valueOf(number), StandardCharsets.ISO_8859_1));
            if (at >= 0) {
                flip(paged.disk, name, at);
                newest = name;
            }
        }
        return newest;
    }

    private static void flip(SimulatedDisk disk, String name, int position) {
        byte[] contents = disk.contents(name);
        contents[position] ^= 4;
        disk.overwrite(name, contents);
    }
}
