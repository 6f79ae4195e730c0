package dev.braidmq.engine.simulation.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the keyspace should hold. A key's first character says its type, so that no step meets a wrong one. */
public final class KeysModel {
    /** The name under which the classes of notifications are held, as if they were a key. */
    public static final String NOTIFICATIONS = "(notifications)";

    /** A stream with one group. */
    public static final class Stream {
        public final TreeMap<Long, String> entries = new TreeMap<>();
        public final TreeMap<Long, String> pending = new TreeMap<>();
        public long lastId;
        public long lastReadId;

        @Override
        public String toString() {
            return entries + " last " + lastId + " read " + lastReadId + " pending " + pending;
        }
    }

    public final Map<String, Object> values = new TreeMap<>();
    public final Map<String, Long> expiries = new HashMap<>();

    public long nowMillis;

    @SuppressWarnings("unchecked")
    public List<String> list(String key) {
        return (List<String>) values.computeIfAbsent(key, absent -> new ArrayList<>());
    }

    /** A hash, a set or a sorted set. */
    @SuppressWarnings("unchecked")
    public Map<String, String> members(String key) {
        return (Map<String, String>) values.computeIfAbsent(key, absent -> new TreeMap<>());
    }

    public Stream stream(String key) {
        return (Stream) values.computeIfAbsent(key, absent -> new Stream());
    }

    public boolean remove(String key) {
        expiries.remove(key);
        return values.remove(key) != null;
    }

    /** Removes the keys that are empty or have expired. */
    public void tidy(long atMillis) {
        nowMillis = atMillis;
        values.entrySet()
                .removeIf(entry -> entry.getValue().equals(List.of())
                        || entry.getValue().equals(Map.of())
                        || expiries.getOrDefault(entry.getKey(), nowMillis) < nowMillis);
        expiries.keySet().retainAll(values.keySet());
    }

    /** Spells all that is held, as {@link KeyUse#takeAll} does for a broker. */
    public Map<String, String> contents() {
        Map<String, String> contents = new TreeMap<>();
        values.forEach((key, value) -> contents.put(key, value + " until " + expiries.getOrDefault(key, 0L)));
        return contents;
    }
}
