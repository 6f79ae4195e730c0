package dev.braidmq.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Data that a running store found unreadable. Each finding is logged once and kept for health checks. Thread-safe. */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final int MAX_KEPT = 32;

    private final List<String> found = new ArrayList<>();

    synchronized void report(IOException problem) {
        String text = String.valueOf(problem.getMessage());
        if (!found.contains(text)) {
            LOG.error("{}; stop the broker and run braid check", text);
            if (found.size() == MAX_KEPT) {
                found.remove(0);
            }
            found.add(text);
        }
    }

    synchronized List<String> list() {
        return List.copyOf(found);
    }
}
