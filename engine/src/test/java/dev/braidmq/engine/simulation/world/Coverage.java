package dev.braidmq.engine.simulation.world;

import java.util.Map;
import java.util.TreeMap;

/** Counts what has happened over many seeds, so that a run which no longer reaches something is noticed. */
public final class Coverage {
    private final Map<String, Long> counts = new TreeMap<>();

    public void hit(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    public Map<String, Long> counts() {
        return counts;
    }
}
