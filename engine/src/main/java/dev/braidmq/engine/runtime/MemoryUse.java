package dev.braidmq.engine.runtime;

import java.util.Collections;
import java.util.Map;

/**
 * The memory budget at one moment.
 *
 * @param limitBytes the use at which creating more is refused
 * @param bytesByKind always has every kind
 * @param refusedCount how many requests it has refused since the start
 */
public record MemoryUse(long usedBytes, long limitBytes, Map<String, Long> bytesByKind, long refusedCount) {
    /** Returns the kind that takes the most. */
    public String largestKind() {
        return Collections.max(bytesByKind.entrySet(), Map.Entry.comparingByValue())
                .getKey();
    }
}
