package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.KeyedSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All destinations, by id. It also gives out the ids of links and timers, which are of the same series. */
@Durable
public final class DestinationTable implements DurableState, VhostTable.Listener {
    /** Durable state that refers to destinations. */
    public interface Listener {
        @Applies
        default void added(Destination destination) {}
        /**
         * Forgets a destination.
         *
         * @param asked whether a record named it, as opposed to its going with another or at a restart
         * @param alsoDeleted takes the destinations that go with it
         */
        @Applies
        void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted);
    }

    private final VhostTable vhosts;
    private final Index index;
    private final KeyedSet<Long, Destination> byId = new KeyedSet<>(Destination::id);
    private final List<Listener> listeners = new ArrayList<>();
    private long lastId;

    public DestinationTable(VhostTable vhosts, Index index) {
        this.vhosts = vhosts;
        this.index = index;
        vhosts.listen(this);
    }

    public VhostTable vhosts() {
        return vhosts;
    }

    public Index index() {
        return index;
    }

    public void listen(Listener listener) {
        listeners.add(listener);
    }
    /** Returns the id that the next new thing is to have. */
    public long nextId() {
        return lastId + 1;
    }

    public int count() {
        return byId.size();
    }

    public @Nullable Destination find(long id) {
        return byId.get(id);
    }

    public <D extends Destination> D require(long id, Class<D> type) {
        Destination destination = byId.get(id);
        if (!type.isInstance(destination)) {
            throw new IllegalArgumentException("no queue, topic or exchange of the right kind has the id " + id);
        }
        return type.cast(destination);
    }
    /** Returns those of a type in every vhost. */
    public <D extends Destination> List<D> all(Class<D> type) {
        List<D> all = new ArrayList<>();
        vhosts.all().forEach(vhost -> all.addAll(vhost.all(type)));
        return all;
    }
    /** Reads the id of a destination from a record. */
    public <D extends Destination> D read(FieldReader in, Class<D> type) {
        return require(in.number(), type);
    }

    public Vhost readVhost(FieldReader in) {
        return vhosts.read(in);
    }
    /** Returns the record that deletes a destination. */
    public Change deletionOf(Destination destination) {
        return new DestinationChanges.Deleted(this, destination);
    }

    @Override
    public void register(RecordTypes types) {
        DestinationChanges.register(types, this);
    }
    /** Each feature adds its own destinations. */
    @Override
    public void snapshot(Snapshot changes) {
        changes.add(new DestinationChanges.IdsUsed(this, lastId));
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        byId.forEach(one -> tally.add(one.memoryKind(), one.memoryBytes()));
    }

    @Override
    public void checkInvariants() {
        List<Destination> all = all(Destination.class);
        Invariants.require(all.size() == byId.size(), "every destination is in a vhost", () -> "the broker");
        for (Destination one : all) {
            Invariants.require(
                    !one.isDeleted() && one.equals(byId.get(one.id())) && one.id() <= lastId,
                    "a vhost's destinations are live, and have ids that were given out",
                    one::describe);
        }
    }

    @Applies
    @Override
    public void startEpoch() {
        for (Destination destination : all(Destination.class)) {
            if (!destination.survivesRestart()) {
                delete(destination);
            }
        }
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        for (Destination destination : vhost.all(Destination.class)) {
            delete(destination);
        }
    }

    @Applies
    public void useId(long id) {
        lastId = Math.max(lastId, id);
    }
    /**
     * Adds a destination. If another has its id, it takes that one's place. Its name is taken only when salvaging a log
     * that has lost the deletion in between.
     */
    @Applies
    public void add(Destination destination) {
        Destination predecessor = byId.get(destination.id());
        if (predecessor != null) {
            delete(predecessor, false, destination);
        }
        Destination namesake = destination.namesake();
        if (namesake != null) {
            delete(namesake);
        }
        useId(destination.id());
        byId.add(destination);
        destination.vhost().add(destination);
        destination.added();
        destination.recount();
        for (Listener listener : listeners) {
            listener.added(destination);
        }
    }
    /** Deletes a destination that no record has named, and all that goes with it. */
    @Applies
    public void delete(Destination destination) {
        delete(destination, false, null);
    }

    @Applies
    void delete(Destination first, boolean asked, @Nullable Destination successor) {
        ArrayDeque<Destination> doomed = new ArrayDeque<>(List.of(first));
        for (Destination next = doomed.poll(); next != null; next = doomed.poll()) {
            if (!next.isDeleted()) {
                next.markDeleted();
                byId.removeKey(next.id());
                next.vhost().remove(next);
                for (Listener listener : listeners) {
                    listener.deleted(next, asked && next.equals(first), doomed);
                }
                next.dropContents(successor, doomed);
            }
        }
    }
}
