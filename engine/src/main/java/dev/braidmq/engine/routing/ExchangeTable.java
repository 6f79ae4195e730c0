package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The share of the durable state of exchanges and bindings. Exchanges are found through their vhost: see
 * {@link Exchange#in}.
 */
@Durable
public final class ExchangeTable implements DurableState, DestinationTable.Listener {
    private final DestinationTable destinations;

    /** The bindings that lead to each destination that has any. */
    private final Map<Destination, Set<Binding>> incoming = new HashMap<>();

    public ExchangeTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.listen(this);
    }

    public List<Binding> bindingsTo(Destination destination) {
        return List.copyOf(incoming.getOrDefault(destination, Set.of()));
    }
    /** Returns the record that makes an exchange. */
    public Change declarationOf(Vhost vhost, String name, ExchangeSpec spec) {
        return new ExchangeChanges.Declared(destinations, destinations.nextId(), vhost, name, spec);
    }

    @Override
    public void register(RecordTypes types) {
        ExchangeChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(List<Change> changes) {
        List<Exchange> all = destinations.all(Exchange.class);
        for (Exchange one : all) {
            changes.add(new ExchangeChanges.Declared(destinations, one.id(), one.vhost(), one.name(), one.spec()));
        }
        all.forEach(one -> one.bindings().forEach(binding -> changes.add(new ExchangeChanges.Bound(this, binding))));
    }

    @Override
    public void checkInvariants() {
        incoming.forEach((destination, bindings) -> Invariants.require(
                !destination.isDeleted()
                        && bindings.stream()
                                .allMatch(binding -> !binding.source().isDeleted()
                                        && binding.source().has(binding)),
                "a binding goes with either of its ends",
                destination::describe));
    }
    /** Bindings go with either end, and an auto-delete exchange with its last. */
    @Applies
    @Override
    public void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted) {
        if (destination instanceof Exchange exchange) {
            for (Binding binding : List.copyOf(exchange.bindings())) {
                remove(binding);
            }
        }
        for (Binding binding : bindingsTo(destination)) {
            if (remove(binding)) {
                alsoDeleted.add(binding.source());
            }
        }
    }

    @Applies
    void bind(Binding binding) {
        binding.source().add(binding);
        incoming.computeIfAbsent(binding.destination(), absent -> new LinkedHashSet<>(2))
                .add(binding);
    }

    @Applies
    void unbind(Binding binding) {
        if (remove(binding)) {
            destinations.delete(binding.source());
        }
    }
    /** Returns whether its exchange is to be deleted for lack of bindings. */
    @Applies
    private boolean remove(Binding binding) {
        Exchange source = binding.source();
        source.remove(binding);
        incoming.computeIfPresent(binding.destination(), (destination, bindings) -> {
            bindings.remove(binding);
            return bindings.isEmpty() ? null : bindings;
        });
        return source.spec().autoDelete() && source.bindings().isEmpty();
    }
}
