package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
    private static final int MIB = 1 << 20;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final ReadAhead readAhead = new ReadAhead(new Folder(disk, 1));

    @BeforeEach
    void writeAFile() throws IOException {
        disk.create(FileKind.PAGES.fileName(1)).close();
        disk.overwrite(FileKind.PAGES.fileName(1), new byte[3 * MIB]);
    }

    @Test
    void aRegionWhereMissesClusterIsReadOnce() {
        for (int i = 0; i < 100; i++) {
            miss(1, MIB + i * 7919 * 13 % MIB);
        }

        assertThat(disk.bytesRead()).isEqualTo(MIB);
        assertThat(disk.openFiles()).isZero();
    }

    @Test
    void scatteredMissesReadNothing() {
        for (int i = 0; i < 1000; i++) {
            miss(1 + i % 100, 0);
        }

        assertThat(disk.bytesRead()).isZero();
    }

    private void miss(long file, int position) {
        readAhead.missed(new StoredPage(0, file, position, 4096, 0, file, file));
    }
}
