package dev.braidmq.store.space;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** What a data folder's bytes are. */
public record FolderSizes(Map<Part, Long> bytes) {
    public enum Part {
        /** Messages and values that were alive when reclamation last looked. */
        LIVE,
        /** The rest of the files that it looked at. They go or are rewritten once they are half dead. */
        GARBAGE,
        /** The log that it has yet to look at, alive or not. */
        RECENT,
        INDEX,
        /** The paged map, which has Redis's keys. Its files are rewritten once they are half dead. */
        PAGES,
        CHECKPOINTS,
        SPARES,
        /** The folder of a cluster's node, which is mostly its replication log. */
        CLUSTER,
        OTHER;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What reclamation last found: how many bytes are alive in the files below an address. */
    public record Marked(long toAddress, long liveBytes) {
        public static final Marked NOTHING = new Marked(0, 0);
    }

    /** Adds up the files. It blocks. */
    public static FolderSizes measure(Disk disk, Marked marked) {
        Map<Part, Long> bytes = new EnumMap<>(Part.class);
        for (Part part : Part.values()) {
            bytes.put(part, 0L);
        }
        try {
            for (String name : disk.list()) {
                bytes.merge(partOf(name, marked), sizeIfPresent(disk, name), Long::sum);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        long liveBytes = Math.min(marked.liveBytes, bytes.getOrDefault(Part.GARBAGE, 0L));
        bytes.put(Part.LIVE, liveBytes);
        bytes.merge(Part.GARBAGE, -liveBytes, Long::sum);
        return new FolderSizes(Collections.unmodifiableMap(bytes));
    }

    public Map<String, Long> byLabel() {
        Map<String, Long> labelled = new LinkedHashMap<>();
        bytes.forEach((part, sizeBytes) -> labelled.put(part.label(), sizeBytes));
        return labelled;
    }

    public long totalBytes() {
        return bytes.values().stream().mapToLong(Long::longValue).sum();
    }

    private static Part partOf(String name, Marked marked) {
        if (FileKind.SEGMENT.matches(name) || FileKind.PACK.matches(name)) {
            return FileKind.number(name) < marked.toAddress ? Part.GARBAGE : Part.RECENT;
        } else if (FileKind.INDEX.matches(name)) {
            return Part.INDEX;
        } else if (FileKind.PAGES.matches(name)) {
            return Part.PAGES;
        } else if (FileKind.CHECKPOINT.matches(name)) {
            return Part.CHECKPOINTS;
        } else if (FileKind.SPARE.matches(name)) {
            return Part.SPARES;
        }
        return name.equals("cluster") ? Part.CLUSTER : Part.OTHER;
    }

    private static long sizeIfPresent(Disk disk, String name) throws IOException {
        try {
            return disk.usedBytes(name);
        } catch (NoSuchFileException reclaimedMeanwhile) {
            return 0;
        }
    }
}
