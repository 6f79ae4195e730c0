package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The share of the durable state of exchanges and bindings. Exchanges are found through their vhost: see
 * {@link Exchange#in}.
 */
@Durable
public final class ExchangeTable implements DurableState, DestinationTable.Listener {
    private final DestinationTable destinations;

    /** The bindings that lead to each destination that has any. */
    private final RoutesByKey<Destination, Binding> incoming = new RoutesByKey<>(Binding::destination);

    public ExchangeTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.listen(this);
    }

    public List<Binding> bindingsTo(Destination destination) {
        List<Binding> found = new ArrayList<>();
        incoming.find(destination, found);
        return found;
    }
    /** Returns the record that makes an exchange. */
    public Change declarationOf(Vhost vhost, String name, ExchangeSpec spec) {
        return new ExchangeChanges.Declared(destinations, destinations.nextId(), vhost, name, spec, false);
    }

    @Override
    public void register(RecordTypes types) {
        ExchangeChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        List<Exchange> all = destinations.all(Exchange.class);
        for (Exchange one : all) {
            changes.add(new ExchangeChanges.Declared(
                    destinations, one.id(), one.vhost(), one.name(), one.spec(), one.spreadsByName));
        }
        List<Binding> bindings = new ArrayList<>();
        all.forEach(one -> bindings.addAll(one.bindings()));
        changes.addLazily(bindings.size(), at -> new ExchangeChanges.Bound(this, bindings.get(at)));
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        for (Exchange exchange : destinations.all(Exchange.class)) {
            tally.add(MemoryLedger.Kind.BINDINGS, exchange.trieBytes());
            exchange.bindings().forEach(binding -> tally.add(MemoryLedger.Kind.BINDINGS, BindingPrices.of(binding)));
        }
        tally.add(MemoryLedger.Kind.BINDINGS, (long) incoming.sharedKeyCount() * RoutesByKey.SHARED_KEY_BYTES);
    }

    @Override
    public void checkInvariants() {
        incoming.all()
                .forEach(binding -> Invariants.require(
                        !binding.destination().isDeleted()
                                && !binding.source().isDeleted()
                                && binding.source().has(binding),
                        "a binding goes with either of its ends",
                        binding.destination()::describe));
    }
    /** Bindings go with either end, and an auto-delete exchange with its last. */
    @Applies
    @Override
    public void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted) {
        long sharedKeysBefore = incoming.sharedKeyCount();
        long freedBytes = 0;
        if (destination instanceof Exchange exchange) {
            List<Binding> all = List.copyOf(exchange.bindings());
            all.forEach(incoming::remove);
            freedBytes += removeFrom(exchange, all, binding -> true);
        }
        Map<Exchange, List<Binding>> bySource = new LinkedHashMap<>();
        for (Binding binding : bindingsTo(destination)) {
            bySource.computeIfAbsent(binding.source(), absent -> new ArrayList<>(1))
                    .add(binding);
        }
        incoming.removeAll(destination);
        for (Map.Entry<Exchange, List<Binding>> from : bySource.entrySet()) {
            Exchange source = from.getKey();
            freedBytes += removeFrom(
                    source, from.getValue(), binding -> binding.destination().equals(destination));
            if (source.spec().autoDelete() && source.bindings().isEmpty()) {
                alsoDeleted.add(source);
            }
        }
        freedBytes += (sharedKeysBefore - incoming.sharedKeyCount()) * RoutesByKey.SHARED_KEY_BYTES;
        destinations.vhosts().ledger().add(MemoryLedger.Kind.BINDINGS, -freedBytes);
    }

    @Applies
    void bind(Binding binding) {
        if (!binding.source().has(binding)) {
            long sharedBefore = sharedBytes(binding.source());
            binding.source().add(binding);
            incoming.add(binding);
            destinations
                    .vhosts()
                    .ledger()
                    .add(
                            MemoryLedger.Kind.BINDINGS,
                            sharedBytes(binding.source()) - sharedBefore + BindingPrices.of(binding));
        }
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
        if (source.has(binding)) {
            long sharedBefore = sharedBytes(source);
            source.remove(binding);
            incoming.remove(binding);
            destinations
                    .vhosts()
                    .ledger()
                    .add(MemoryLedger.Kind.BINDINGS, sharedBytes(source) - sharedBefore - BindingPrices.of(binding));
        }
        return source.spec().autoDelete() && source.bindings().isEmpty();
    }

    /** Takes bindings out of their exchange, and returns the memory that frees. */
    @Applies
    private static long removeFrom(Exchange source, List<Binding> some, Predicate<Binding> areThose) {
        long bytes = source.trieBytes();
        for (Binding binding : some) {
            bytes += BindingPrices.of(binding);
        }
        source.removeAll(some, areThose);
        return bytes - source.trieBytes();
    }

    /** Returns the memory that a binding from an exchange may share with others. */
    private long sharedBytes(Exchange source) {
        return source.trieBytes() + (long) incoming.sharedKeyCount() * RoutesByKey.SHARED_KEY_BYTES;
    }
}
