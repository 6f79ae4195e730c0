package dev.braidmq.engine.simulation;

import java.util.Map;
import java.util.TreeMap;

/** Counts what has happened over many seeds, so that a run which no longer reaches something is noticed. */
final class Coverage {
    private final Map<String, Long> counts = new TreeMap<>();

    void hit(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    Map<String, Long> counts() {
        return counts;
    }
}
