package dev.braidmq.admin;

import dev.braidmq.engine.catalog.Catalog;
import java.util.List;
import java.util.Map;

/** Metrics of the delayed messages and retries that wait. A vhost has a series without any, and an address does not. */
final class DelayedMetrics {
    private DelayedMetrics() {}

    static void addTo(Exposition out, Catalog catalog, List<String> vhosts, boolean perObject) {
        Map<String, Long> counts = catalog.delayedCounts();
        out.metric("braid_delayed_messages", "Delayed messages and retries that wait.");
        vhosts.forEach(vhost -> out.sample(counts.getOrDefault(vhost, 0L), "vhost", vhost));
        if (perObject) {
            out.metric("braid_destination_delayed_messages", "The same, by the address that they wait for.")
                    .samples(
                            catalog.delayed(vhosts),
                            one -> new String[] {
                                "vhost", one.vhost(), "address", one.address().toString()
                            },
                            one -> (double) one.count());
        }
    }
}
