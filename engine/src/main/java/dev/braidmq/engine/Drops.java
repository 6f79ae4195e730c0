package dev.braidmq.engine;

import dev.braidmq.engine.view.DropReason;
import java.util.EnumMap;
import java.util.Map;

/** How many messages a vhost has dropped since the broker started, by reason. Volatile. */
final class Drops {
    private final Map<DropReason, Long> counts = new EnumMap<>(DropReason.class);

    /** Every reason starts at 0, so that its metric exists before the first drop. */
    Drops() {
        for (DropReason reason : DropReason.values()) {
            counts.put(reason, 0L);
        }
    }

    void count(DropReason reason, long messages) {
        counts.merge(reason, messages, Long::sum);
    }

    Map<DropReason, Long> totals() {
        return new EnumMap<>(counts);
    }
}
