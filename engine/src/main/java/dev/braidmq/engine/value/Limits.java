package dev.braidmq.engine.value;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The limits of a vhost or a user. As in RabbitMQ, a negative one is kept, and bounds nothing. */
public record Limits(Map<Limit, Long> values) {
    public static final Limits NONE = new Limits(Map.of());

    /** The most that they take of the heap. */
    public static final int BYTES = 256;

    public Limits {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public static Limits read(FieldReader in) {
        Map<Limit, Long> values = new TreeMap<>();
        Fields.readTable(in)
                .forEach((label, value) ->
                        values.put(Limit.labelled(label, List.of(Limit.values())), Long.valueOf(value.show())));
        return values.isEmpty() ? NONE : new Limits(values);
    }

    public void writeTo(FieldWriter out) {
        Fields.writeTable(out, table());
    }

    /** Returns them by their labels. */
    public Map<String, Value> table() {
        Map<String, Value> table = new LinkedHashMap<>();
        values.forEach((limit, value) -> table.put(limit.label(), new Value.Whole(value)));
        return table;
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** Returns how many there may be, which is {@link Long#MAX_VALUE} if there is no bound. */
    public long of(Limit limit) {
        long value = values.getOrDefault(limit, -1L);
        return value < 0 ? Long.MAX_VALUE : value;
    }

    /** Returns them with some others added or put in their place. */
    public Limits with(Limits others) {
        Map<Limit, Long> all = new TreeMap<>(values);
        all.putAll(others.values);
        return new Limits(all);
    }

    public Limits without(Limit limit) {
        Map<Limit, Long> rest = new TreeMap<>(values);
        rest.remove(limit);
        return new Limits(rest);
    }
}
