package dev.braidmq.admin.console;

import dev.braidmq.admin.routing.Host;
import dev.braidmq.admin.routing.Walk;
import dev.braidmq.engine.Catalog;
import dev.braidmq.engine.LinkStatus;
import dev.braidmq.engine.Policy;
import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.view.BindingView;
import dev.braidmq.engine.view.ExchangeView;
import dev.braidmq.engine.view.QueueView;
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
final class Wiring {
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
    record Wire(Subject from, Subject to, Via via, String label) {}

    private final Map<Subject, List<Wire>> outgoing = new HashMap<>();
    private final Map<Subject, List<Wire>> incoming = new HashMap<>();
    private final Set<Subject> waitingRooms = new HashSet<>();
    private final Set<Subject> deadLetterTargets = new HashSet<>();
    private final Set<Subject> linkedLists = new HashSet<>();

    private Wiring() {}

    static CompletableFuture<Wiring> of(Host host, List<String> vhosts) {
        Wiring wiring = new Wiring();
        Catalog catalog = host.catalog();
        return Walk.each(host, catalog.queues(vhosts), (index, queue) -> wiring.add(queue))
                .thenCompose(done -> Walk.each(host, catalog.exchanges(vhosts), (index, one) -> wiring.add(one)))
                .thenCompose(done -> Walk.each(host, catalog.bindings(vhosts), (index, one) -> wiring.add(one)))
                .thenCompose(done -> Walk.each(
                        host,
                        catalog.groups(vhosts),
                        (index, group) -> wiring.join(
                                Subject.of(group.vhost(), "topic", group.topic()),
                                new Subject(group.vhost(), group.kind().label(), group.topic(), group.name()),
                                Via.SUBSCRIPTION,
                                "")))
                .thenCompose(done -> Walk.each(host, catalog.links(vhosts), (index, one) -> wiring.add(one)))
                .thenApply(done -> wiring);
    }

    Set<Subject> linkedLists() {
        return linkedLists;
    }

    List<Wire> from(Subject subject) {
        return outgoing.getOrDefault(subject, List.of());
    }

    List<Wire> to(Subject subject) {
        return incoming.getOrDefault(subject, List.of());
    }

    /** Whether it has no consumers on purpose: it holds messages until they expire to elsewhere, or a link empties it. */
    boolean needsNoConsumer(Subject subject) {
        return waitingRooms.contains(subject) || from(subject).stream().anyMatch(wire -> wire.via == Via.LINK);
    }

    boolean holdsDeadLetters(Subject subject) {
        if (subject.is("topic")) {
            return subject.name().startsWith("%DLQ%");
        }
        return subject.is("queue")
                && !needsNoConsumer(subject)
                && (deadLetterTargets.contains(subject)
                        || to(subject).stream()
                                .anyMatch(wire -> wire.via == Via.BINDING && deadLetterTargets.contains(wire.from)));
    }

    private void add(QueueView queue) {
        Subject subject = Subject.of(queue.vhost(), "queue", queue.name());
        String exchange = queue.deadLetterExchange();
        if (exchange == null) {
            return;
        }
        Map<String, Value> arguments = queue.spec().arguments();
        String key = setting(arguments, "x-", queue.policy(), "dead-letter-routing-key");
        Subject target = exchange.isEmpty() && key != null
                ? Subject.of(queue.vhost(), "queue", key)
                : Subject.of(queue.vhost(), "exchange", exchange);
        join(subject, target, Via.DEAD_LETTER, "");
        if (queue.backlog().consumers() == 0 && setting(arguments, "x-", queue.policy(), "message-ttl") != null) {
            waitingRooms.add(subject);
        } else {
            deadLetterTargets.add(target);
        }
    }

    private void add(ExchangeView exchange) {
        String alternate = setting(exchange.spec().arguments(), "", exchange.policy(), "alternate-exchange");
        if (alternate != null) {
            join(
                    Subject.of(exchange.vhost(), "exchange", exchange.name()),
                    Subject.of(exchange.vhost(), "exchange", alternate),
                    Via.ALTERNATE,
                    "");
        }
    }

    private void add(BindingView binding) {
        String kind = binding.target().name().toLowerCase(Locale.ROOT);
        join(
                Subject.of(binding.vhost(), "exchange", binding.source()),
                Subject.of(binding.vhost(), kind, binding.destination()),
                Via.BINDING,
                binding.key());
    }

    private void add(LinkStatus link) {
        Subject source = Subject.of(link.vhost(), link.spec().source());
        Subject destination = Subject.of(link.vhost(), link.spec().destination());
        join(source, destination, Via.LINK, String.valueOf(link.id()));
        Stream.of(source, destination).filter(end -> end.is("list")).forEach(linkedLists::add);
    }

    private void join(Subject from, Subject to, Via via, String label) {
        Wire wire = new Wire(from, to, via, label);
        outgoing.computeIfAbsent(from, subject -> new ArrayList<>(1)).add(wire);
        incoming.computeIfAbsent(to, subject -> new ArrayList<>(1)).add(wire);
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
