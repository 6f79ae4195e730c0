package dev.braidmq.engine.catalog;

import dev.braidmq.engine.delay.DelayTable;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The delayed messages and retries that wait for one address. Those of an exchange that went by itself still count under its
 * name.
 */
public record DelayedView(String vhost, Address address, long count, long bodyBytes) {
    static Roster<DelayedView> allIn(Set<String> vhosts, DelayTable delays, DestinationTable destinations) {
        Set<List<String>> exchanges = new HashSet<>();
        List<Destination> targets = targets(delays, destinations).stream()
                .filter(one -> vhosts.contains(one.vhost().name()))
                .filter(one -> one.kind() != Address.Kind.EXCHANGE
                        || exchanges.add(List.of(one.vhost().name(), one.name())))
                .toList();
        return Roster.of(
                targets, one -> one.vhost().name(), one -> one.address().toString(), one -> of(one, delays));
    }

    static Map<String, Long> countsByVhost(DelayTable delays, DestinationTable destinations) {
        Map<String, Long> counts = new HashMap<>();
        for (Destination target : targets(delays, destinations)) {
            long deferredCount = target instanceof Queue queue ? queue.deferredCount() : 0;
            counts.merge(target.vhost().name(), delays.heldFor(target).count() + deferredCount, Long::sum);
        }
        return counts;
    }

    private static Set<Destination> targets(DelayTable delays, DestinationTable destinations) {
        Set<Destination> targets = new LinkedHashSet<>(delays.targets());
        destinations.all(Queue.class).stream()
                .filter(queue -> queue.deferredCount() > 0)
                .forEach(targets::add);
        return targets;
    }

    private static @Nullable DelayedView of(Destination target, DelayTable delays) {
        List<Destination> holders = target.kind() == Address.Kind.EXCHANGE
                ? delays.exchangesNamed(target.vhost(), target.name())
                : List.of(target);
        long count = target instanceof Queue queue ? queue.deferredCount() : 0;
        long bodyBytes = target instanceof Queue queue ? queue.deferredBytes() : 0;
        for (Destination holder : holders) {
            count += delays.heldFor(holder).count();
            bodyBytes += delays.heldFor(holder).bodyBytes();
        }
        return count == 0 ? null : new DelayedView(target.vhost().name(), target.address(), count, bodyBytes);
    }
}
