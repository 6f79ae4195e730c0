package dev.braidmq.engine.runtime;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerRecordException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The registry of records: how to read each type, by its number in the log, and the {@link FormatLevel} that it needs.
 * A number keeps its layout and meaning for good.
 */
public final class RecordTypes {
    private final FormatRange supported;
    private final Map<Integer, Function<FieldReader, Change>> readers = new HashMap<>();

    /** By type, which is one byte, and 0 for a number that is not in use. Every record that is logged looks here. */
    private final int[] levels = new int[256];

    public RecordTypes(FormatRange supported) {
        this.supported = supported;
    }

    /** Adds a type that every format level has. */
    public void add(int type, Function<FieldReader, Change> reader) {
        add(type, FormatLevel.FIRST, reader);
    }

    /** Adds a type that came with a format. Whoever logs it asks {@link Recorder#allows} first. */
    public void add(int type, int level, Function<FieldReader, Change> reader) {
        if (level > supported.newest()) {
            throw new IllegalStateException("record type " + type + " is of format " + level
                    + ", and this release supports " + supported + "; raise FileHeader.VERSION");
        }
        if (readers.putIfAbsent(type, reader) != null) {
            throw new IllegalStateException("two types of record have the number " + type);
        }
        levels[type] = level;
    }

    public Set<Integer> numbers() {
        return Set.copyOf(readers.keySet());
    }

    /** Returns the lowest format level at which a type may be written. */
    public int levelOf(int type) {
        if (levels[type] == 0) {
            throw new IllegalStateException("record type " + type + " is not registered, so nothing could read it");
        }
        return levels[type];
    }

    /** Decodes a record. One that makes no sense gives IllegalArgumentException. */
    public Change read(int type, FieldReader fields) {
        Function<FieldReader, Change> reader = readers.get(type);
        if (reader == null) {
            throw new NewerRecordException("a record of type " + type);
        }
        return reader.apply(fields);
    }
}
