package dev.braidmq.cluster.raft;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** The syncs that this process really makes, as its flight recorder sees them. */
final class Syncs {
    interface Work {
        void run() throws Exception;
    }

    private Syncs() {}

    /** Returns the names of the files and folders that were synced while some work ran, in order. */
    static List<String> during(Work work) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold().withoutStackTrace();
            recording.start();
            work.run();
            recording.stop();
            return namesIn(recording);
        }
    }

    private static List<String> namesIn(Recording recording) throws IOException {
        Path file = Files.createTempFile("syncs", ".jfr");
        try {
            recording.dump(file);
            return RecordingFile.readAllEvents(file).stream()
                    .sorted(Comparator.comparing(RecordedEvent::getEndTime))
                    .map(event -> Path.of(event.getString("path")).getFileName().toString())
                    .toList();
        } finally {
            Files.delete(file);
        }
    }
}
