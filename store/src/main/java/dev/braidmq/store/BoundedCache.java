package dev.braidmq.store;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values that were put last, up to a total size. A backlog is read once, from front to back, so use says
 * nothing of what will be wanted again.
 */
final class BoundedCache<K, V> {
    /** About what the map, the key and the value's wrappers take. */
    private static final int OVERHEAD_BYTES = 160;

    /** However large they are, enough values stay for one message: its envelope and its body. */
    private static final int MIN_VALUES = 2;

    private final Map<K, V> values = new LinkedHashMap<>();
    private final long maxBytes;
    private final ToIntFunction<V> sizeBytes;
    private long totalBytes;

    BoundedCache(long maxBytes, ToIntFunction<V> sizeBytes) {
        this.maxBytes = maxBytes;
        this.sizeBytes = sizeBytes;
    }

    @Nullable
    V get(K key) {
        return values.get(key);
    }

    void put(K key, V value) {
        if (values.remove(key) == null) {
            totalBytes += OVERHEAD_BYTES + sizeBytes.applyAsInt(value);
        }
        values.put(key, value);
        for (Iterator<V> oldest = values.values().iterator(); totalBytes > maxBytes && values.size() > MIN_VALUES; ) {
            totalBytes -= OVERHEAD_BYTES + sizeBytes.applyAsInt(oldest.next());
            oldest.remove();
        }
    }
}
