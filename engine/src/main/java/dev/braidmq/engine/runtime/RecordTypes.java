package dev.braidmq.engine.runtime;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.NewerRecordException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The registry of records: how to read each type, by its number in the log. A number keeps its meaning for good. */
public final class RecordTypes {
    private final Map<Integer, Function<FieldReader, Change>> readers = new HashMap<>();

    public void add(int type, Function<FieldReader, Change> reader) {
        if (readers.putIfAbsent(type, reader) != null) {
            throw new IllegalStateException("two types of record have the number " + type);
        }
    }

    public Set<Integer> numbers() {
        return Set.copyOf(readers.keySet());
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
