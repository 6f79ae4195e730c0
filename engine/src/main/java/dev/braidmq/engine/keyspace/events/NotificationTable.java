package dev.braidmq.engine.keyspace.events;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.HashMap;
import java.util.Map;

/** The notifications that each vhost's clients have turned on. A vhost's own price covers its entry. */
@Durable
public final class NotificationTable implements DurableState, VhostTable.Listener {
    record ClassesSet(NotificationTable table, String vhost, EventClasses classes) implements Change {
        static final int TYPE = 85;

        static ClassesSet read(FieldReader in, NotificationTable table) {
            String vhost = table.vhosts.read(in).name();
            String letters = Fields.readText(in);
            EventClasses classes = EventClasses.parse(letters);
            if (classes == null) {
                throw new IllegalArgumentException("'" + letters + "' are no classes of events");
            }
            return new ClassesSet(table, vhost, classes);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost);
            Fields.writeText(out, classes.toString());
        }

        @Override
        public void apply() {
            table.byVhost.compute(vhost, (same, old) -> classes.equals(EventClasses.NONE) ? null : classes);
        }
    }

    private final VhostTable vhosts;
    private final Map<String, EventClasses> byVhost = new HashMap<>();

    public NotificationTable(VhostTable vhosts) {
        this.vhosts = vhosts;
        vhosts.listen(this);
    }

    /** Returns the record that sets a vhost's classes. */
    public Change settingOf(String vhost, EventClasses classes) {
        return new ClassesSet(this, vhost, classes);
    }

    public EventClasses classesOf(String vhost) {
        return byVhost.isEmpty() ? EventClasses.NONE : byVhost.getOrDefault(vhost, EventClasses.NONE);
    }

    @Override
    public void register(RecordTypes types) {
        types.add(ClassesSet.TYPE, in -> ClassesSet.read(in, this));
    }

    @Override
    public void snapshot(Snapshot changes) {
        byVhost.keySet().stream().sorted().forEach(vhost -> changes.add(new ClassesSet(this, vhost, classesOf(vhost))));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        byVhost.remove(vhost.name());
    }
}
