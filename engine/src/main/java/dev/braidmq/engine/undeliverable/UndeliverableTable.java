package dev.braidmq.engine.undeliverable;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorChanges;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Each vhost's {@link UndeliverableStore}, if it has needed one. */
@Durable
public final class UndeliverableTable implements DurableState, VhostTable.Listener {
    record Opened(UndeliverableTable table, long id, Vhost vhost) implements Change {
        static final int TYPE = 153;

        static Opened read(FieldReader in, UndeliverableTable table) {
            return new Opened(table, in.number(), table.destinations.readVhost(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
        }

        @Override
        public void apply() {
            table.open(id, vhost);
        }
    }

    private final DestinationTable destinations;

    private final Map<Vhost, UndeliverableStore> stores = new LinkedHashMap<>();

    public UndeliverableTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.vhosts().listen(this);
    }

    public @Nullable UndeliverableStore storeOf(Vhost vhost) {
        return stores.get(vhost);
    }
    /** Returns the cursors of a vhost's messages for a reason's label, or for {@link Address#ANY_REASON}. */
    public List<Cursor> cursorsFor(Vhost vhost, String label) {
        if (!label.equals(Address.ANY_REASON)) {
            UndeliverableReason.labelled(label);
        }
        UndeliverableStore store = stores.get(vhost);
        return store == null
                ? List.of()
                : store.cursors().stream()
                        .filter(cursor -> UndeliverableStore.isMeantBy(label, cursor.lane()))
                        .toList();
    }

    List<UndeliverableStore> all() {
        return List.copyOf(stores.values());
    }

    Change openingFor(Vhost vhost) {
        return new Opened(this, destinations.nextId(), vhost);
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Opened.TYPE, in -> Opened.read(in, this));
    }

    @Override
    public void snapshot(Snapshot changes) {
        stores.forEach((vhost, store) -> {
            changes.add(new Opened(this, store.id(), vhost));
            CursorChanges.snapshot(List.of(store), changes);
        });
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        stores.remove(vhost);
    }

    @Applies
    private void open(long id, Vhost vhost) {
        UndeliverableStore store = new UndeliverableStore(id, vhost, destinations.index());
        stores.put(vhost, store);
        destinations.add(store);
    }
}
