package dev.braidmq.store;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values that were put last, up to a total size. A backlog is read once, from front to back, so use says
 * nothing of what will be wanted again.
 */
final class BoundedCache<K, V> {
    /** However large they are, enough values stay for one message: its envelope and its body. */
    private static final int MIN_VALUES = 2;

    private final Map<K, V> values = new LinkedHashMap<>();
    private final long maxBytes;
    private final ToIntFunction<V> sizeBytes;
    private final Consumer<V> onRemoval;
    private long totalBytes;

    BoundedCache(long maxBytes, ToIntFunction<V> sizeBytes, Consumer<V> onRemoval) {
        this.maxBytes = maxBytes;
        this.sizeBytes = sizeBytes;
        this.onRemoval = onRemoval;
    }

    @Nullable
    V get(K key) {
        return values.get(key);
    }

    void put(K key, V value) {
        remove(key);
        values.put(key, value);
        totalBytes += sizeBytes.applyAsInt(value);
        while (totalBytes > maxBytes && values.size() > MIN_VALUES) {
            remove(values.keySet().iterator().next());
        }
    }

    void remove(K key) {
        V value = values.remove(key);
        if (value != null) {
            totalBytes -= sizeBytes.applyAsInt(value);
            onRemoval.accept(value);
        }
    }
}
