package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.index.Index;

/** The keys' share of the durable state. */
@Durable
public final class KeyspaceTable implements DurableState, VhostTable.Listener {
    private final Keyspace keyspace;

    public KeyspaceTable(VhostTable vhosts, Index index) {
        keyspace = new Keyspace(index.paged());
        vhosts.listen(this);
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(KeyChange.TYPE, in -> KeyChange.read(in, keyspace));
    }

    @Override
    public void snapshot(Snapshot changes) {
        keyspace.snapshot(changes::add);
    }

    @Override
    public void checkInvariants() {
        KeyspaceCheck.run(keyspace);
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        keyspace.drop(vhost.name());
    }
}
