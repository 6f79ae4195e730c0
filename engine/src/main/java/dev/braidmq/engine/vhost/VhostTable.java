package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.FieldReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All vhosts. */
@Durable
public final class VhostTable implements DurableState {
    /** Durable state that keeps something for each vhost. */
    public interface Listener {
        /** Hears that the deletion of a large vhost has begun. {@link #vhostDeleted} follows some turns later. */
        @Applies
        default void vhostClosed(Vhost vhost) {}

        @Applies
        void vhostDeleted(Vhost vhost);
    }

    private final Map<String, Vhost> byName = new TreeMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private final MemoryLedger ledger = new MemoryLedger();
    /** Listeners hear of a deletion in the order that they were added. */
    public void listen(Listener listener) {
        listeners.add(listener);
    }

    /** Returns the ledger of the vhosts, of all that is in them, and of their users. */
    public MemoryLedger ledger() {
        return ledger;
    }

    public @Nullable Vhost find(String name) {
        Vhost vhost = byName.get(name);
        return vhost == null || vhost.isDeleted() ? null : vhost;
    }

    /** Returns the vhost of a name if it is closed: gone for clients, while what it held is being deleted. */
    public @Nullable Vhost findClosed(String name) {
        Vhost vhost = byName.get(name);
        return vhost != null && vhost.isDeleted() ? vhost : null;
    }

    /** Returns a vhost that a user has named, or refuses. */
    public Vhost require(String name) {
        Vhost vhost = find(name);
        if (vhost == null) {
            throw Refusal.notFound("vhost " + name + " not found");
        }
        return vhost;
    }

    /** Returns those that clients may know of, in the order of their names. */
    public List<Vhost> open() {
        return byName.values().stream().filter(vhost -> !vhost.isDeleted()).toList();
    }

    /** Returns the closed ones too. */
    public List<Vhost> all() {
        return List.copyOf(byName.values());
    }
    /** Reads the name of a vhost from a record. */
    public Vhost read(FieldReader in) {
        String name = Fields.readText(in);
        Vhost vhost = byName.get(name);
        if (vhost == null) {
            throw new IllegalArgumentException("there is no vhost '" + name + "'");
        }
        return vhost;
    }

    @Override
    public void register(RecordTypes types) {
        VhostChanges.register(types, this);
    }

    @Override
    public void snapshot(Snapshot changes) {
        for (Vhost vhost : byName.values()) {
            changes.add(new VhostChanges.Added(this, vhost.name()));
            changes.add(new VhostChanges.SettingsSet(vhost, vhost.settings()));
            if (vhost.isDeleted()) {
                changes.add(new VhostChanges.Closed(this, vhost));
            }
        }
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        byName.values().forEach(vhost -> tally.add(MemoryLedger.Kind.VHOSTS, vhost.memoryBytes()));
    }

    /** The name is taken only when salvaging a log that has lost the deletion in between. */
    @Applies
    void add(String name) {
        Vhost former = byName.get(name);
        if (former != null) {
            delete(former);
        }
        Vhost vhost = new Vhost(name, ledger);
        byName.put(name, vhost);
        ledger.add(MemoryLedger.Kind.VHOSTS, vhost.memoryBytes());
    }

    @Applies
    void close(Vhost vhost) {
        vhost.markDeleted();
        for (Listener listener : listeners) {
            listener.vhostClosed(vhost);
        }
    }

    @Applies
    void delete(Vhost vhost) {
        for (Listener listener : listeners) {
            listener.vhostDeleted(vhost);
        }
        vhost.markDeleted();
        ledger.add(MemoryLedger.Kind.VHOSTS, -vhost.memoryBytes());
        byName.remove(vhost.name());
    }
}
