package dev.braidmq.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Every outcome that the fault model names does occur, and no other. */
class SimulatedDiskTest {
    private static final int SECTOR = SimulatedDisk.SECTOR_BYTES;

    private interface Trial {
        String outcome(SimulatedDisk disk) throws IOException;
    }

    @Test
    void aPowerCutLosesTearsAndReordersUnsyncedWrites() throws IOException {
        Set<String> outcomes = outcomesOf(disk -> {
            DiskFile file = syncedFile(disk, "f", "a");
            file.write(sectors("bc"), SECTOR);
            disk.cutPower();
            return sectorsOf(disk, "f");
        });

        assertThat(outcomes).containsExactlyInAnyOrder("a", "a00", "ab0", "a0c", "abc");
    }

    @Test
    void aPowerCutKeepsOrLosesEachChangeOfNameOnItsOwn() throws IOException {
        Set<String> outcomes = outcomesOf(disk -> {
            syncedFile(disk, "a", "a").close();
            syncedFile(disk, "d", "d").close();
            disk.rename("a", "b");
            disk.create("c").sync();
            disk.delete("d");
            disk.cutPower();
            return String.join("", disk.list());
        });

        assertThat(outcomes).containsExactlyInAnyOrder("a", "b", "ac", "bc", "ad", "bd", "acd", "bcd");
    }

    @Test
    void aKillKeepsTheCacheWithoutMakingItSafe() throws IOException {
        Set<String> outcomes = outcomesOf(disk -> {
            syncedFile(disk, "f", "a").write(sectors("b"), 0);
            disk.kill();
            String afterKill = sectorsOf(disk, "f");
            disk.cutPower();
            return afterKill + sectorsOf(disk, "f");
        });

        assertThat(outcomes).containsExactlyInAnyOrder("ba", "bb");
    }

    @Test
    void afterAFailedSyncOnlyWhatIsWrittenAgainBecomesSafe() throws IOException {
        Set<String> outcomes = outcomesOf(disk -> {
            DiskFile file = syncedFile(disk, "f", "aa");
            file.write(sectors("bb"), 0);
            disk.setHook((step, name) -> {
                throw new IOException("failed");
            });
            assertThatThrownBy(file::sync).hasMessage("failed");
            disk.setHook((step, name) -> {});
            assertThat(sectorsOf(disk, "f")).isEqualTo("bb");
            file.write(sectors("b"), 0);
            file.sync();
            disk.cutPower();
            return sectorsOf(disk, "f");
        });

        assertThat(outcomes).containsExactlyInAnyOrder("ba", "bb");
    }

    @Test
    void aFullDiskTakesPartOfAWriteAndAnyOverwrite() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        DiskFile file = syncedFile(disk, "f", "a");
        disk.fill(SECTOR);

        assertThatThrownBy(() -> file.write(sectors("bc"), SECTOR)).isInstanceOf(DiskFullException.class);
        assertThatThrownBy(() -> disk.create("g")).isInstanceOf(DiskFullException.class);
        file.write(sectors("x"), 0);
        assertThat(sectorsOf(disk, "f")).isEqualTo("xb");

        disk.free();
        file.write(sectors("c"), 2L * SECTOR);
        assertThat(sectorsOf(disk, "f")).isEqualTo("xbc");
    }

    @Test
    void aHardLinkSharesAFileAndKeepsItsSpace() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        DiskFile file = syncedFile(disk, "f", "a");
        assertThat(disk.isShared("f")).isFalse();

        Supplier<byte[]> link = disk.hardLink("f");
        file.write(sectors("b"), 0);
        assertThat(disk.isShared("f")).isTrue();
        file.close();
        disk.delete("f");

        assertThat(link.get()).isEqualTo(sectors("b").array());
        assertThat(disk.usedBytes()).isEqualTo(SECTOR);
    }

    @Test
    void aFileThatIsOpenIsNeitherRenamedNorReplacedNorDeleted() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        syncedFile(disk, "open", "a");
        syncedFile(disk, "closed", "b").close();

        assertThatThrownBy(() -> disk.rename("open", "other")).hasMessageContaining("while it is open");
        assertThatThrownBy(() -> disk.rename("closed", "open")).hasMessageContaining("while it is open");
        assertThatThrownBy(() -> disk.delete("open")).hasMessageContaining("while it is open");
    }

    private static Set<String> outcomesOf(Trial trial) throws IOException {
        Set<String> outcomes = new HashSet<>();
        for (int seed = 0; seed < 300; seed++) {
            outcomes.add(trial.outcome(new SimulatedDisk(seed)));
        }
        return outcomes;
    }

    private static DiskFile syncedFile(SimulatedDisk disk, String name, String letters) throws IOException {
        DiskFile file = disk.create(name);
        file.write(sectors(letters), 0);
        file.sync();
        disk.syncFolder();
        return file;
    }

    /** Returns a sector for each letter, filled with it. */
    private static ByteBuffer sectors(String letters) {
        byte[] bytes = new byte[letters.length() * SECTOR];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) letters.charAt(at / SECTOR);
        }
        return ByteBuffer.wrap(bytes);
    }

    private static String sectorsOf(SimulatedDisk disk, String name) {
        byte[] bytes = disk.contents(name);
        StringBuilder letters = new StringBuilder();
        for (int at = 0; at < bytes.length; at += SECTOR) {
            letters.append(bytes[at] == 0 ? '0' : (char) bytes[at]);
        }
        return letters.toString();
    }
}
