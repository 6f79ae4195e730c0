package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.Held;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.function.Consumer;

/** The keys' share of the durable state. */
@Durable
public final class KeyspaceTable implements DurableState, VhostTable.Listener {
    record KeyChanged(KeyChange change) implements Change, Held.Holder {
        static final int TYPE = 80;

        static KeyChanged read(FieldReader in, Keyspace keyspace) {
            return new KeyChanged(KeyChange.read(in, keyspace));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            change.writeTo(out);
        }

        @Override
        public void apply() {
            change.apply();
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            change.forEachHeld(visitor);
        }
    }

    private final Keyspace keyspace = new Keyspace();

    public KeyspaceTable(VhostTable vhosts) {
        vhosts.listen(this);
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(KeyChanged.TYPE, in -> KeyChanged.read(in, keyspace));
    }

    @Override
    public void snapshot(List<Change> changes) {
        keyspace.snapshot(change -> changes.add(new KeyChanged(change)));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        keyspace.drop(vhost.name());
    }
}
