package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Assertions;

/** Converts between a disk and its files by name. */
final class Disks {
    private Disks() {}

    static SimulatedDisk holding(Map<String, byte[]> files) {
        SimulatedDisk disk = new SimulatedDisk(0);
        files.forEach(disk::overwrite);
        return disk;
    }

    static Map<String, byte[]> filesOf(SimulatedDisk disk) {
        Map<String, byte[]> files = new TreeMap<>();
        disk.names().forEach(name -> files.put(name, disk.contents(name)));
        return files;
    }

    /** The log alone must give what the last checkpoint does, as long as none of it has been reclaimed. */
    static void assertSound(SimulatedDisk disk) throws IOException {
        Map<String, byte[]> files = filesOf(disk);
        long messages = new DataInspector(holding(files), Assertions::fail).soundMessages();
        if (files.containsKey(FileKind.SEGMENT.fileName(0))) {
            files.keySet().removeIf(FileKind.CHECKPOINT::matches);
            assertEquals(messages, new DataInspector(holding(files), Assertions::fail).soundMessages());
        }
    }
}
