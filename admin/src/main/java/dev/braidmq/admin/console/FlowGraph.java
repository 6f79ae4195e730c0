package dev.braidmq.admin.console;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways that messages can take in some vhosts, gathered in slices. */
final class FlowGraph {
    /** The kinds of way. */
    enum Via {
        BINDING,
        ALTERNATE,
        DEAD_LETTER,
        /** From a topic to one of its channels or groups. */
        SUBSCRIPTION,
        LINK
    }

    /** One way. Its label is a binding's key, a link's number, or empty. */
    record Wire(Resource from, Resource to, Via via, String label) {}

    private final Map<Resource, List<Wire>> outgoing = new HashMap<>();
    private final Map<Resource, List<Wire>> incoming = new HashMap<>();
    private final Set<Resource> waitingRooms = new HashSet<>();
    private final Set<Resource> deadLetterTargets = new HashSet<>();
    private final Set<Resource> linkedLists = new HashSet<>();

    private FlowGraph() {}

    static CompletableFuture<FlowGraph> of(AdminContext context, List<String> vhosts) {
        FlowGraph graph = new FlowGraph();
        Catalog catalog = context.catalog();
        return RosterScan.each(context, catalog.queues(vhosts), (index, queue) -> graph.add(queue))
                .thenCompose(
                        done -> RosterScan.each(context, catalog.exchanges(vhosts), (index, one) -> graph.add(one)))
                .thenCompose(done -> RosterScan.each(context, catalog.bindings(vhosts), (index, one) -> graph.add(one)))
                .thenCompose(done -> RosterScan.each(
                        context,
                        catalog.groups(vhosts),
                        (index, group) -> graph.join(
                                Resource.of(group.vhost(), "topic", group.topic()),
                                new Resource(group.vhost(), group.kind().label(), group.topic(), group.name()),
                                Via.SUBSCRIPTION,
                                "")))
                .thenCompose(done -> RosterScan.each(context, catalog.links(vhosts), (index, one) -> graph.add(one)))
                .thenApply(done -> graph);
    }

    Set<Resource> linkedLists() {
        return linkedLists;
    }

    List<Wire> from(Resource resource) {
        return outgoing.getOrDefault(resource, List.of());
    }

    List<Wire> to(Resource resource) {
        return incoming.getOrDefault(resource, List.of());
    }

    /** Whether it has no consumers on purpose: it holds messages until they expire to elsewhere, or a link empties it. */
    boolean needsNoConsumer(Resource resource) {
        return waitingRooms.contains(resource) || from(resource).stream().anyMatch(wire -> wire.via == Via.LINK);
    }

    boolean holdsDeadLetters(Resource resource) {
        if (resource.is("topic")) {
            return resource.name().startsWith("%DLQ%");
        }
        return resource.is("queue")
                && !needsNoConsumer(resource)
                && (deadLetterTargets.contains(resource)
                        || to(resource).stream()
                                .anyMatch(wire -> wire.via == Via.BINDING && deadLetterTargets.contains(wire.from)));
    }

    private void add(QueueView queue) {
        Resource resource = Resource.of(queue.vhost(), "queue", queue.name());
        String exchange = queue.deadLetterExchange();
        if (exchange == null) {
            return;
        }
        Map<String, Value> arguments = queue.spec().arguments();
        String key = setting(arguments, "x-", queue.policy(), "dead-letter-routing-key");
        Resource target = exchange.isEmpty() && key != null
                ? Resource.of(queue.vhost(), "queue", key)
                : Resource.of(queue.vhost(), "exchange", exchange);
        join(resource, target, Via.DEAD_LETTER, "");
        if (queue.backlog().consumers() == 0 && setting(arguments, "x-", queue.policy(), "message-ttl") != null) {
            waitingRooms.add(resource);
        } else {
            deadLetterTargets.add(target);
        }
    }

    private void add(ExchangeView exchange) {
        String alternate = setting(exchange.spec().arguments(), "", exchange.policy(), "alternate-exchange");
        if (alternate != null) {
            join(
                    Resource.of(exchange.vhost(), "exchange", exchange.name()),
                    Resource.of(exchange.vhost(), "exchange", alternate),
                    Via.ALTERNATE,
                    "");
        }
    }

    private void add(BindingView binding) {
        String kind = binding.target().name().toLowerCase(Locale.ROOT);
        join(
                Resource.of(binding.vhost(), "exchange", binding.source()),
                Resource.of(binding.vhost(), kind, binding.destination()),
                Via.BINDING,
                binding.key());
    }

    private void add(LinkStatus link) {
        Resource source = Resource.of(link.vhost(), link.spec().source());
        Resource destination = Resource.of(link.vhost(), link.spec().destination());
        join(source, destination, Via.LINK, String.valueOf(link.id()));
        Stream.of(source, destination).filter(end -> end.is("list")).forEach(linkedLists::add);
    }

    private void join(Resource from, Resource to, Via via, String label) {
        Wire wire = new Wire(from, to, via, label);
        outgoing.computeIfAbsent(from, resource -> new ArrayList<>(1)).add(wire);
        incoming.computeIfAbsent(to, resource -> new ArrayList<>(1)).add(wire);
    }

    /** An argument has its policy key's name, after a prefix, and wins over it. */
    private static @Nullable String setting(
            Map<String, Value> arguments, String prefix, @Nullable Policy policy, String key) {
        Value value = arguments.get(prefix + key);
        if (value == null && policy != null) {
            value = policy.definition().get(key);
        }
        return value == null ? null : value.show();
    }
}
