package dev.braidmq.engine.stats;

import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.KeyedSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The counters of each destination and vhost. They are made when a first message passes, and go with what they count.
 */
public final class Statistics {
    private static final class OfVhost {
        final Map<DropReason, Long> drops = new EnumMap<>(DropReason.class);
        final Map<String, Traffic> byProtocol = new HashMap<>();
        final Traffic defaultExchange = new Traffic();
        long duplicates;
    }

    private final BrokerCounts counts = new BrokerCounts();
    private final EngineClock clock;

    private final DestinationTable destinations;
    private final KeyedSet<Long, Traffic.OfDestination> byDestination = new KeyedSet<>(traffic -> traffic.id);
    private final Map<Vhost, OfVhost> byVhost = new WeakHashMap<>();

    /** Apart from the rest of the traffic, since few destinations have any. */
    private final Map<Destination, Long> duplicates = new WeakHashMap<>();

    /** By the low bits of the id. It spares each message a lookup for each exchange and queue that it passes. */
    private final Traffic.@Nullable OfDestination[] recent = new Traffic.OfDestination[64];

    public Statistics(EngineClock clock, DestinationTable destinations) {
        this.destinations = destinations;
        this.clock = clock;
    }

    public BrokerCounts counts() {
        return counts;
    }

    public Traffic trafficOf(Destination destination) {
        int slot = (int) destination.id() & (recent.length - 1);
        Traffic.OfDestination traffic = recent[slot];
        if (traffic == null || traffic.id != destination.id()) {
            traffic = findOrAdd(destination);
            recent[slot] = traffic;
        }
        return traffic;
    }

    private Traffic.OfDestination findOrAdd(Destination destination) {
        Traffic.OfDestination traffic = byDestination.get(destination.id());
        if (traffic == null) {
            forgetDeletedIfMany();
            traffic = new Traffic.OfDestination(destination.id());
            byDestination.add(traffic);
        }
        return traffic;
    }

    public Traffic defaultExchangeTraffic(Vhost vhost) {
        return of(vhost).defaultExchange;
    }

    public void count(Destination destination, Traffic.Event event, long messages) {
        trafficOf(destination).count(event, messages, clock.uptimeMillis());
    }

    public void countDropped(Vhost vhost, DropReason reason, long messages) {
        of(vhost).drops.merge(reason, messages, Long::sum);
    }

    public void countDuplicate(Destination destination) {
        duplicates.merge(destination, 1L, Long::sum);
        of(destination.vhost()).duplicates++;
    }

    /** Returns how many messages a queue or topic has left out as duplicates. */
    public long duplicatesOf(Destination destination) {
        return duplicates.isEmpty() ? 0 : duplicates.getOrDefault(destination, 0L);
    }

    /** Does the same for all that a vhost has or had. */
    public long duplicatesIn(Vhost vhost) {
        return of(vhost).duplicates;
    }

    public Flow flowOf(Destination destination) {
        return Traffic.flowOf(byDestination.get(destination.id()), clock.uptimeMillis());
    }
    /** Returns what the clients of each protocol have sent and received in a vhost. */
    public Map<String, Flow> flowsByProtocol(Vhost vhost) {
        Map<String, Flow> flows = new TreeMap<>();
        of(vhost)
                .byProtocol
                .forEach((protocol, traffic) -> flows.put(protocol, Traffic.flowOf(traffic, clock.uptimeMillis())));
        return flows;
    }
    /**
     * Returns how many messages a vhost has dropped. Every reason is there, so that its metric exists before the first
     * drop.
     */
    public Map<DropReason, Long> drops(Vhost vhost) {
        Map<DropReason, Long> totals = new EnumMap<>(DropReason.class);
        for (DropReason reason : DropReason.values()) {
            totals.put(reason, of(vhost).drops.getOrDefault(reason, 0L));
        }
        return totals;
    }
    /** Opens the counters of one session. */
    public SessionTraffic openSession(Vhost vhost) {
        return new SessionTraffic(this, clock, vhost);
    }

    Traffic protocolTraffic(Vhost vhost, String protocol) {
        return of(vhost).byProtocol.computeIfAbsent(protocol, absent -> new Traffic());
    }

    private void forgetDeletedIfMany() {
        if (byDestination.size() > destinations.count() + destinations.count() / 8 + 32) {
            byDestination.stream()
                    .filter(traffic -> destinations.find(traffic.id) == null)
                    .toList()
                    .forEach(traffic -> byDestination.removeKey(traffic.id));
        }
    }

    private OfVhost of(Vhost vhost) {
        OfVhost counters = byVhost.get(vhost);
        if (counters == null) {
            counters = new OfVhost();
            byVhost.put(vhost, counters);
        }
        return counters;
    }
}
