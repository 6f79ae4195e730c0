package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Assertions;

/** However a data folder is edited, reading it succeeds or names the file at fault, in bounded time and memory. */
class FolderFuzzTest {
    private static final int MAX_EDITS = 8;
    private static final int MAX_TASKS = 10_000;
    private static final long MAX_ALLOCATED_BYTES = 12 << 20;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static Map<String, byte[]> sample;

    /** The first input calls this, since Jazzer can be told to allow a connection only once a target runs. */
    private static void makeSample() throws IOException {
        sample = SampleFolder.make();
        // Loading classes allocates too, so that comes before anything is measured.
        open(Disks.holding(sample));
        salvage(Disks.holding(sample), false);
        assertRepairChangesNothing();
    }

    private static void assertRepairChangesNothing() {
        Checksums checksums = new Checksums();
        sample.forEach((name, bytes) -> {
            ByteBuffer repaired = ByteBuffer.wrap(bytes.clone());
            checksums.repair(name, repaired);
            assertEquals(ByteBuffer.wrap(bytes), repaired, name);
        });
    }

    @FuzzTest
    void damageIsSurvivedOrNamed(FuzzedDataProvider data) throws IOException {
        if (sample == null) {
            makeSample();
        }
        Map<String, byte[]> files = new TreeMap<>(sample);
        boolean forged = data.consumeInt(0, 3) > 0;
        for (int edits = 0; edits < MAX_EDITS && data.remainingBytes() > 0; edits++) {
            files.computeIfPresent(data.pickValue(sample.keySet()), (name, bytes) -> edit(bytes, data));
        }
        if (forged) {
            Checksums checksums = new Checksums();
            files.replaceAll((name, bytes) -> bytes.clone());
            files.forEach((name, bytes) -> checksums.repair(name, ByteBuffer.wrap(bytes)));
        }
        succeedsOrNamesAFile(files, FolderFuzzTest::open);
        succeedsOrNamesAFile(files, disk -> salvage(disk, forged));
    }

    /** Returns an edited copy, or null to delete the file. */
    private static byte[] edit(byte[] bytes, FuzzedDataProvider data) {
        int at = data.consumeInt(0, bytes.length);
        int kind = data.consumeInt(0, 15);
        if (kind == 0) {
            return at % 2 == 0 ? null : Arrays.copyOf(bytes, at);
        }
        byte[] added = data.consumeBytes(data.consumeInt(1, 10));
        int rest = Math.min(bytes.length, at + (kind < 4 ? kind - 1 : added.length));
        return ByteBuffer.allocate(at + added.length + bytes.length - rest)
                .put(bytes, 0, at)
                .put(added)
                .put(bytes, rest, bytes.length - rest)
                .array();
    }

    private static void open(SimulatedDisk disk) throws IOException {
        ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        EngineRig rig = new EngineRig(disk, SampleFolder.SEGMENT_BYTES, tasks::add);
        rig.engine.start();
        for (int count = 0; !tasks.isEmpty(); count++) {
            assertTrue(count < MAX_TASKS, "the engine never comes to rest");
            tasks.remove().run();
        }
        rig.engine.close();
        Throwable failure = rig.failure.getNow(null);
        if (failure instanceof IOException refusal) {
            throw refusal;
        } else if (failure != null) {
            fail("the broker failed", failure);
        }
    }

    /** Damage that checksums reveal must leave a copy that is sound and holds all that was promised. */
    private static void salvage(SimulatedDisk disk, boolean forged) throws IOException {
        DataInspector inspector = new DataInspector(disk, line -> {});
        SimulatedDisk copy = Disks.holding(Map.of());
        inspector.copyTo(copy);
        if (!forged) {
            assertEquals(inspector.soundMessages(), new DataInspector(copy, Assertions::fail).soundMessages());
        }
    }

    private static void succeedsOrNamesAFile(Map<String, byte[]> files, Reading reading) {
        // An edit may reach code that has yet to be loaded and instrumented, which allocates only the first time.
        if (bytesAllocatedBy(reading, Disks.holding(files)) >= MAX_ALLOCATED_BYTES) {
            long allocated = bytesAllocatedBy(reading, Disks.holding(files));
            assertTrue(allocated < MAX_ALLOCATED_BYTES, () -> allocated + " bytes were allocated");
        }
    }

    private static long bytesAllocatedBy(Reading reading, SimulatedDisk disk) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
            reading.run(disk);
        } catch (IOException e) {
            if (!String.valueOf(e.getMessage()).contains(disk.describe(""))) {
                fail("no file is named", e);
            }
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    private interface Reading {
        void run(SimulatedDisk disk) throws IOException;
    }
}
