package dev.braidmq.engine.definitions;

import dev.braidmq.engine.definitions.Definitions.DefinedLink;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.link.Cycles;
import dev.braidmq.engine.link.Link;
import dev.braidmq.engine.link.LinkRules;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.routing.Binding;
import dev.braidmq.engine.routing.BindingPrices;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.ExchangeChanges;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Plans an import's exchanges, bindings and links, and refuses a cycle in the topology that they would leave. */
final class RoutingImport {

    private record NewBinding(
            String vhost, String source, Address destination, String key, Map<String, Value> arguments) {
        @Override
        public boolean equals(Object other) {
            return other instanceof NewBinding that
                    && vhost.equals(that.vhost)
                    && source.equals(that.source)
                    && destination.equals(that.destination)
                    && key.equals(that.key)
                    && arguments.equals(that.arguments);
        }

        @Override
        public int hashCode() {
            return Objects.hash(vhost, source, destination, Binding.hashOf(key, arguments));
        }
    }

    private final Recorder recorder;
    private final BrokerState state;
    private final ImportPlan plan;
    private final MailboxImport mailboxes;
    private final Set<NewBinding> bindings = new HashSet<>();

    /** By vhost. */
    private final Map<String, List<DefinedLink>> newLinks = new HashMap<>();

    /** By vhost, those that exist and those that will. */
    private final Map<String, Set<LinkSpec>> allLinks = new HashMap<>();

    RoutingImport(Importer importer, ImportPlan plan, MailboxImport mailboxes) {
        this.recorder = importer.recorder;
        this.state = importer.state;
        this.plan = plan;
        this.mailboxes = mailboxes;
    }

    /** Links come before bindings, which may lead to the ends that links make. */
    void lineUp(Definitions definitions) {
        plan.lineUp(definitions.exchanges(), this::planExchange);
        plan.lineUp(definitions.links(), this::planLink);
        plan.lineUp(definitions.bindings(), this::planBinding);
    }

    void requireNoCycle() {
        plan.vhosts.values().forEach(this::requireNoCycle);
    }

    private void planExchange(In<ExchangeSpec> defined) {
        PlannedVhost vhost = plan.vhost(defined.vhost(), "exchange '" + defined.name() + "'");
        String subject = vhost.current().describeExchange(defined.name());
        ExchangeSpec spec = defined.thing();
        plan.premises.noteName(vhost.current(), defined.name());
        Exchange existing = Exchange.in(vhost.current(), defined.name());
        if (!plan.isFirst(subject, spec)) {
            return;
        } else if (existing != null) {
            plan.compare(subject, () -> spec.requireSameAs(existing));
            return;
        }
        Refusal.naming(subject, () -> spec.validate(subject));
        vhost.exchanges.put(defined.name(), spec);
        vhost.foresee(defined.name(), null);
        plan.takesMemory(Exchange.priceOf(defined.name(), spec));
        plan.add(
                "exchanges",
                true,
                plan.sizeOf(
                        spec.arguments(),
                        defined.vhost(),
                        defined.name(),
                        spec.type().label()),
                () -> recorder.record(state.exchanges()
                        .declarationOf(state.vhosts().require(defined.vhost()), defined.name(), spec)));
    }

    private void planLink(In<DefinedLink> defined) {
        LinkSpec spec = defined.thing().spec();
        PlannedVhost vhost = plan.vhost(defined.vhost(), describe(spec));
        plan.premises.noteName(vhost.current(), spec.source().name());
        plan.premises.noteName(vhost.current(), spec.destination().name());
        if (!allLinks.containsKey(defined.vhost())) {
            plan.premises.note(
                    List.of("links", vhost.current()), () -> state.links().in(vhost.current()));
        }
        Set<LinkSpec> all = allLinks.computeIfAbsent(
                defined.vhost(),
                absent -> state.links().in(vhost.current()).stream()
                        .map(Link::spec)
                        .collect(Collectors.toCollection(HashSet::new)));
        boolean isNew = all.add(spec);
        if (isNew) {
            Refusal.naming(describe(spec), () -> LinkRules.validate(spec, all.size()));
            if (!defined.thing().stalled()) {
                Refusal.naming(describe(spec), () -> LinkRules.validateEnds(vhost, spec));
                for (Address end : List.of(spec.source(), spec.destination())) {
                    if (!vhost.has(end)) {
                        mailboxes.planEnd(vhost, end);
                    }
                }
            }
            plan.takesMemory(spec.price() + mailboxes.priceOfChannel(vhost, spec.source()));
            newLinks.computeIfAbsent(defined.vhost(), absent -> new ArrayList<>())
                    .add(defined.thing());
        }
        // Its inlet, which is a queue with a binding or else a channel, takes about as much again.
        int bytes = 2 * (ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), defined.vhost(), describe(spec), spec.key()));
        plan.add(
                "links",
                isNew,
                bytes,
                () -> recorder.record(state.links().additionOf(state.vhosts().require(defined.vhost()), spec)));
    }

    private void planBinding(BindingView defined) {
        String subject = describe(defined.source(), defined.destination());
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        plan.premises.noteName(vhost.current(), defined.source());
        plan.premises.noteName(vhost.current(), defined.destination());
        ExchangeSpec source = vhost.exchange(defined.source());
        Address to = switch (defined.target()) {
            case EXCHANGE -> Address.of(Address.Kind.EXCHANGE, defined.destination());
            case TOPIC -> Address.of(Address.Kind.TOPIC, defined.destination());
            case QUEUE -> mailboxes.meantBy(vhost, defined.destination());
        };
        if (source == null) {
            throw Refusal.precondition(
                    subject + ": there is no " + vhost.current().describeExchange(defined.source()));
        } else if (!vhost.has(to)
                && defined.target() == Exchanges.Target.QUEUE
                && mailboxes.defines(vhost, to.name())) {
            plan.skip(
                    subject + " in vhost '" + defined.vhost() + "'",
                    "its " + to.kind().label() + " was skipped");
            return;
        } else if (!vhost.has(to)) {
            throw Refusal.precondition(subject + ": there is no " + to.kind().label() + " '" + to.name()
                    + "' in vhost '" + defined.vhost() + "'");
        }
        String problem = source.problemWith(defined.key(), defined.arguments());
        if (problem != null) {
            throw Refusal.precondition(subject + ": " + problem);
        }
        NewBinding binding = new NewBinding(defined.vhost(), defined.source(), to, defined.key(), defined.arguments());
        Binding current = resolve(vhost.current(), binding);
        boolean isNew = (current == null || !current.source().has(current)) && bindings.add(binding);
        if (isNew) {
            plan.takesMemory(BindingPrices.atMost(source, defined.key(), defined.arguments()));
            vhost.bindings
                    .computeIfAbsent(defined.source(), absent -> new ArrayList<>())
                    .add(to);
        }
        plan.add(
                "bindings",
                isNew,
                plan.sizeOf(defined.arguments(), defined.key()),
                () -> recorder.record(new ExchangeChanges.Bound(
                        state.exchanges(),
                        Objects.requireNonNull(resolve(state.vhosts().require(defined.vhost()), binding)))));
    }

    /**
     * A link that is known to be stalled may be on a cycle through an alternate exchange, where it waits, and on no
     * other.
     */
    private void requireNoCycle(PlannedVhost vhost) {
        List<DefinedLink> links = newLinks.getOrDefault(vhost.current().name(), List.of());
        requireNoCycle(vhost, links.stream().filter(link -> !link.stalled()).toList(), true);
        if (links.stream().anyMatch(DefinedLink::stalled)) {
            requireNoCycle(vhost, links, false);
        }
    }

    private void requireNoCycle(PlannedVhost vhost, List<DefinedLink> links, boolean followsAlternates) {
        List<LinkSpec> specs = links.stream().map(DefinedLink::spec).toList();
        if (specs.isEmpty() && state.links().countIn(vhost.current()) == 0) {
            return;
        }
        Cycles cycles = new Cycles(vhost, state.links(), specs, followsAlternates);
        specs.forEach(link ->
                Refusal.naming(describe(link), () -> cycles.requireNoneByLink(link.source(), link.destination())));
        vhost.bindings.forEach((source, ends) -> ends.stream()
                .distinct()
                .forEach(end -> Refusal.naming(
                        describe(source, end.name()),
                        () -> cycles.requireNoneByBinding(Address.of(Address.Kind.EXCHANGE, source), end))));
    }

    private static @Nullable Binding resolve(Vhost vhost, NewBinding binding) {
        Exchange source = Exchange.in(vhost, binding.source);
        Destination destination = vhost.find(binding.destination);
        return source == null || destination == null
                ? null
                : new Binding(source, destination, binding.key, binding.arguments);
    }

    private static String describe(LinkSpec link) {
        return "the link from " + link.source() + " to " + link.destination()
                + (link.format() == null ? "" : " as " + link.format());
    }

    private static String describe(String source, String destination) {
        return "the binding from '" + source + "' to '" + destination + "'";
    }
}
