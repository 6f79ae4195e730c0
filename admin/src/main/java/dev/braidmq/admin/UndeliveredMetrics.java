package dev.braidmq.admin;

import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.UndeliverableView;
import dev.braidmq.engine.deadletter.WaitingDeadLetters;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import java.util.List;
import java.util.function.ToLongFunction;

/** Metrics of the messages that did not arrive: dropped, duplicate, undeliverable, or waiting as dead letters. A zero is given too. */
final class UndeliveredMetrics {
    private final Catalog catalog;
    private final List<String> vhosts;

    UndeliveredMetrics(Catalog catalog, List<String> vhosts) {
        this.catalog = catalog;
        this.vhosts = vhosts.stream().filter(catalog::hasVhost).toList();
    }

    void addTo(Exposition out) {
        out.metric("braid_messages_dropped_total", "Messages that were dropped as a user asked, by reason.");
        for (String vhost : vhosts) {
            catalog.drops(vhost)
                    .forEach((reason, count) -> out.sample(count, "vhost", vhost, "reason", reason.label()));
        }
        out.metric("braid_messages_duplicates_total", "Messages that a queue or topic left out as duplicates.");
        vhosts.forEach(vhost -> out.sample(catalog.duplicates(vhost), "vhost", vhost));
        addStores(
                out.metric("braid_undeliverable_messages", "Messages in the undeliverable store."),
                UndeliverableView::count);
        addStores(out.metric("braid_undeliverable_bytes", "The space that they take."), UndeliverableView::sizeBytes);
        out.metric("braid_dead_letters_waiting", "Dead letters that wait at their source for a route or for room.");
        for (String vhost : vhosts) {
            List<WaitingDeadLetters> waiting = catalog.waitingDeadLetters(List.of(vhost));
            out.sample(waiting.stream().mapToLong(WaitingDeadLetters::count).sum(), "vhost", vhost);
        }
    }

    private void addStores(Exposition out, ToLongFunction<UndeliverableView> figure) {
        for (String vhost : vhosts) {
            for (UndeliverableReason reason : UndeliverableReason.values()) {
                long value = figure.applyAsLong(catalog.undeliverable(vhost, reason.label()));
                out.sample(value, "vhost", vhost, "reason", reason.label());
            }
        }
    }
}
