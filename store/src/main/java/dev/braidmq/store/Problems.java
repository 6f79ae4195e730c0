package dev.braidmq.store;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads that failed for another reason than a {@link Damaged} blob or page. Whoever met one tries again, so it is logged
 * once and kept for health checks until it has not been met for a while. Thread-safe.
 */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final int MAX_KEPT = 32;
    private static final int KEPT_TICKS = 60_000 / Store.TICK_MILLIS;

    /** When each was last met, the earliest first. */
    private final Map<String, Long> found = new LinkedHashMap<>();

    private long tick;

    synchronized void report(IOException problem) {
        String text = String.valueOf(problem.getMessage());
        if (found.remove(text) == null) {
            LOG.error("{}; if this goes on, check the disk, then stop the broker and run braid check", text);
        }
        found.put(text, tick);
        if (found.size() > MAX_KEPT) {
            found.remove(found.keySet().iterator().next());
        }
    }

    synchronized void tick() {
        tick++;
        found.values().removeIf(lastTick -> tick - lastTick > KEPT_TICKS);
    }

    synchronized List<String> list() {
        return List.copyOf(found.keySet());
    }
}
