package dev.braidmq.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A vhost's topology as it will be once some things have been added, so that a command can be checked whole before any
 * of it is recorded. With nothing planned, it is the vhost as it is.
 */
final class PlannedVhost {
    /** An empty stand-in, if the vhost itself is only planned. */
    final Vhost current;

    VhostSettings settings;
    final Map<String, Policy> policies = new HashMap<>();
    final Map<String, ExchangeSpec> exchanges = new HashMap<>();
    final Set<String> queues = new LinkedHashSet<>();
    final Map<String, Definitions.TopicDetails> topics = new HashMap<>();

    /** Where planned bindings lead, by their exchange. */
    final Map<String, List<Address>> bindings = new HashMap<>();

    private final Map<String, Exchange> ruledExchanges = new HashMap<>();

    PlannedVhost(Vhost current) {
        this.current = current;
        this.settings = current.settings;
    }

    @Nullable
    ExchangeSpec exchange(String name) {
        Exchange existing = current.exchanges.get(name);
        return existing != null ? existing.spec : exchanges.getOrDefault(name, Exchanges.STANDARD.get(name));
    }

    /** A list needs no making, so it is always there. */
    boolean has(Address address) {
        String name = address.name();
        return switch (address.kind()) {
            case EXCHANGE -> exchange(name) != null;
            case QUEUE -> current.queues.containsKey(name) || queues.contains(name);
            case TOPIC -> current.topics.containsKey(name) || topics.containsKey(name);
            default -> true;
        };
    }

    /** Returns what AMQP will mean by the name of a queue: the topic of that name if that is all there is to reach. */
    Address mailbox(String name) {
        Address queue = Address.of(Address.Kind.QUEUE, name);
        Definitions.TopicDetails planned = topics.get(name);
        boolean reachesTopic =
                planned != null ? planned.role() != StreamRole.HIDDEN : current.mailbox(name) instanceof Topic;
        return reachesTopic && !has(queue) ? Address.of(Address.Kind.TOPIC, name) : queue;
    }

    /** Whether a stream keeps a queue from having its name. */
    boolean isStream(String name) {
        Definitions.TopicDetails planned = topics.get(name);
        Topic existing = current.topics.get(name);
        return mailbox(name).kind() == Address.Kind.TOPIC
                && (planned != null
                        ? planned.retention() == Definitions.Retention.STREAM
                        : existing != null && !existing.madeOnFirstUse);
    }

    List<Address> boundTo(String exchange) {
        List<Address> all = new ArrayList<>(bindings.getOrDefault(exchange, List.of()));
        Exchange existing = current.exchanges.get(exchange);
        if (existing != null) {
            existing.bindings.forEach(binding -> all.add(binding.destination().address()));
        }
        return all;
    }

    /** Ask only once all policies and exchanges are planned. */
    @Nullable
    String alternateOf(String name) {
        Exchange existing = current.exchanges.get(name);
        ExchangeSpec spec = exchange(name);
        if (spec == null || (existing != null && policies.isEmpty())) {
            return existing == null ? null : existing.alternate;
        }
        return ruledExchanges.computeIfAbsent(name, absent -> ruled(new Exchange(0, current, name, spec))).alternate;
    }

    private Exchange ruled(Exchange standIn) {
        Map<String, Policy> all = new TreeMap<>(current.policies);
        all.putAll(policies);
        standIn.applyPolicy(Policy.inForce(all.values(), standIn));
        return standIn;
    }
}
