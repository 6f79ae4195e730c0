package dev.braidmq.store.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.DamageHandler;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.Recordable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The next release writes a folder that this one reads until a batch raises the level, and refuses from then on. */
class FormatLevelTest {
    private static final int OLD = FormatRange.CURRENT.newest();
    private static final int NEW = OLD + 1;
    private static final FormatRange NEXT_RELEASE = new FormatRange(OLD, NEW);
    private static final int SEGMENT_BYTES = 8 << 10;

    @Test
    void everyFileAndBatchIsOfTheOldFormatUntilTheLevelIsRaised() throws IOException {
        Log log = new Log(1);
        log.spares.create();
        for (int i = 0; i < 500; i++) {
            log.write(OLD);
        }

        Folder.refuseNewerFiles(log.disk, FormatRange.CURRENT);
        assertThat(FileKind.SEGMENT.among(log.disk.names())).hasSizeGreaterThan(1);
        assertThat(formatsIn(log.disk, FormatRange.CURRENT)).hasSize(500).containsOnly(OLD);

        log.write(NEW);

        assertThatThrownBy(() -> Folder.open(log.disk)).isInstanceOf(NewerFormatException.class);
        assertThat(formatsIn(log.disk, NEXT_RELEASE)).hasSize(501).endsWith(OLD, NEW);
    }

    @Test
    void noPowerCutLeavesANewBatchInAFolderOfTheOldLevel() throws IOException {
        Set<String> outcomes = new HashSet<>();
        for (int seed = 0; seed < 400; seed++) {
            Log log = new Log(seed);
            log.write(OLD);
            AtomicInteger steps = new AtomicInteger(seed % 12);
            log.disk.setHook((step, name) -> {
                if (steps.getAndDecrement() == 0) {
                    throw new SimulatedDisk.Halt();
                }
            });
            try {
                log.write(NEW);
            } catch (SimulatedDisk.Halt halted) {
                // The power goes at this step.
            }
            log.disk.setHook((step, name) -> {});
            log.disk.cutPower();
            outcomes.add(Folder.open(log.disk, NEXT_RELEASE).level() + " " + formatsIn(log.disk, NEXT_RELEASE));
        }

        assertThat(outcomes)
                .containsExactlyInAnyOrder(
                        OLD + " " + List.of(OLD), NEW + " " + List.of(OLD), NEW + " " + List.of(OLD, NEW));
    }

    @Test
    void aFullDiskGivesUpASpareForTheRaise() throws IOException {
        Log log = new Log(1);
        for (int i = 0; i < Spares.RESERVE; i++) {
            log.spares.create();
        }
        log.write(OLD);
        log.disk.fill(0);

        log.write(NEW);

        assertThat(log.spares.count()).isEqualTo(Spares.RESERVE - 1);
        assertThat(formatsIn(log.disk, NEXT_RELEASE)).containsExactly(OLD, NEW);
    }

    /** Replays the log as a release does, and returns the format of each record. */
    private static List<Integer> formatsIn(SimulatedDisk disk, FormatRange release) throws IOException {
        Folder folder = Folder.open(disk, release);
        List<Integer> formats = new ArrayList<>();
        new LogReplay(
                        folder,
                        new LogFiles(folder),
                        LogPosition.START,
                        false,
                        (format, type, fields) -> formats.add(format),
                        DamageHandler.stop())
                .run();
        return formats;
    }

    /** A new log, as the next release writes it. */
    private static final class Log implements Recordable {
        final SimulatedDisk disk;
        final Spares spares;
        private final LogTail tail = new LogTail(7, LogPosition.START, 4096, 0);
        private final SegmentWriter writer;

        Log(long seed) throws IOException {
            disk = new SimulatedDisk(seed);
            Folder folder = Folder.create(disk, 7, NEXT_RELEASE);
            LogFiles files = new LogFiles(folder);
            files.add(SegmentWriter.createSegment(folder, 0));
            spares = new Spares(folder, SEGMENT_BYTES);
            writer = new SegmentWriter(folder, files, spares, SEGMENT_BYTES, 0, 0);
        }

        void write(int format) throws IOException {
            tail.raiseFormat(format);
            tail.add(this);
            writer.write(List.of(tail.closeBatch(0)));
            writer.sync();
        }

        @Override
        public int type() {
            return 1;
        }

        @Override
        public void writeTo(FieldWriter out) {}
    }
}
