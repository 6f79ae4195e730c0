package dev.braidmq.engine.definitions;

import dev.braidmq.engine.link.Topology;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.policy.PolicyTable;
import dev.braidmq.engine.policy.VhostPolicies;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A vhost's topology as it will be once some things have been added, so that a command can be checked whole before any
 * of it is recorded. With nothing planned, it is the vhost as it is.
 */
final class PlannedVhost extends Topology {

    VhostSettings settings;

    /** Whether the import says what its limits are. */
    boolean bringsLimits;

    final Map<String, ExchangeSpec> exchanges = new HashMap<>();
    final Set<String> queues = new LinkedHashSet<>();
    final Map<String, Definitions.TopicDetails> topics = new HashMap<>();

    /** Where planned bindings lead, by their exchange. */
    final Map<String, List<Address>> bindings = new HashMap<>();

    /** The policies that it is to get, and those that they replace. */
    final List<Policy> changedPolicies = new ArrayList<>();

    private record Named(
            Policy.Kind kind, String name, @Nullable QueueType type) {}

    private final PolicyTable stored;
    private final long storedVersion;
    private final boolean hadPolicies;
    private final VhostPolicies policies = new VhostPolicies();
    private final PolicyLookup allPolicies;

    /** What will be in force on each new destination, worked out while others can still have their turn. */
    private final Map<Named, @Nullable Policy> foreseen = new HashMap<>();

    private final Map<String, EffectiveSettings> exchangeSettings = new HashMap<>();
    /** A vhost that is itself only planned has an empty stand-in. */
    PlannedVhost(Vhost current, PolicyTable stored) {
        super(current);
        this.settings = current.settings();
        this.stored = stored;
        this.storedVersion = stored.version();
        this.hadPolicies = stored.hasAnyIn(current);
        this.allPolicies = stored.lookupWith(current, policies);
    }

    void plan(Policy policy, @Nullable Policy former) {
        policies.of(policy.kind()).put(policy);
        changedPolicies.add(policy);
        if (former != null) {
            changedPolicies.add(former);
        }
    }

    /** Returns how many queues and topics it is to get. */
    long newQueueCount() {
        return queues.size()
                + topics.keySet().stream()
                        .filter(name -> !current().hasTopic(name))
                        .count();
    }

    /** Works out the policies of a new queue of a type or, given none, of a new exchange. All policies are planned by then. */
    void foresee(String name, @Nullable QueueType type) {
        if (!hasPolicies()) {
            return;
        }
        for (Policy.Kind kind : Policy.Kind.values()) {
            foreseen.put(new Named(kind, name, type), allPolicies.inForce(kind, name, type));
        }
    }

    /** Returns what will be in force once the plan has been recorded, which must be next. */
    PolicyLookup policiesAfter() {
        if (stored.version() != storedVersion) {
            return allPolicies;
        } else if (!hasPolicies()) {
            return PolicyLookup.NONE;
        }
        return (kind, name, type) -> {
            Named named = new Named(kind, name, type);
            return foreseen.containsKey(named) ? foreseen.get(named) : allPolicies.inForce(kind, name, type);
        };
    }

    private boolean hasPolicies() {
        return hadPolicies || !policies.isEmpty();
    }

    @Override
    public @Nullable ExchangeSpec exchange(String name) {
        ExchangeSpec existing = super.exchange(name);
        return existing != null
                ? existing
                : exchanges.getOrDefault(name, StandardExchanges.find(current().name(), name));
    }

    @Override
    public boolean has(Address address) {
        return super.has(address)
                || switch (address.kind()) {
                    case EXCHANGE -> exchange(address.name()) != null;
                    case QUEUE -> queues.contains(address.name());
                    default -> topics.containsKey(address.name());
                };
    }
    /** Returns what the name of a queue will lead to: the topic of that name if that is all there is to reach. */
    Address reachedBy(String name) {
        Address queue = Address.of(Address.Kind.QUEUE, name);
        Definitions.TopicDetails planned = topics.get(name);
        boolean reachesTopic =
                planned != null ? planned.role() != StreamRole.HIDDEN : Mailbox.in(current(), name) instanceof Topic;
        return reachesTopic && !has(queue) ? Address.of(Address.Kind.TOPIC, name) : queue;
    }

    @Override
    public boolean isStream(String name) {
        Definitions.TopicDetails planned = topics.get(name);
        return reachedBy(name).kind() == Address.Kind.TOPIC
                && (planned != null ? planned.retention() == Definitions.Retention.STREAM : super.isStream(name));
    }

    @Override
    public List<Address> boundTo(String exchange) {
        return Stream.concat(bindings.getOrDefault(exchange, List.of()).stream(), super.boundTo(exchange).stream())
                .toList();
    }
    /** Ask only once all policies and exchanges are planned. */
    @Override
    public @Nullable String alternateOf(String name) {
        ExchangeSpec spec = exchange(name);
        if (spec == null
                || (current().hasExchange(name)
                        && policies.of(Policy.Kind.REGULAR).isEmpty())) {
            return super.alternateOf(name);
        }
        return exchangeSettings
                .computeIfAbsent(name, absent -> EffectiveSettings.ofExchange(name, spec.arguments(), allPolicies))
                .alternate();
    }
}
