package dev.braidmq.fuzz;

import dev.braidmq.store.disk.SimulatedDisk;
import java.util.Map;
import java.util.TreeMap;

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
}
