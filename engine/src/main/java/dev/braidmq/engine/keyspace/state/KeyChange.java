package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.function.Consumer;

/**
 * An edit of one key, as the log holds it.
 *
 * <pre>
 * vhost (text), database, key (bytes), the number of the edit's {@link EditType}, its fields
 * </pre>
 */
public final class KeyChange implements Change, Held.Holder {
    static final int TYPE = 80;

    private final Database database;
    private final Bytes key;
    private final Edit edit;

    /** Whether it comes from the log, so that no command has read the pages that it needs. */
    private final boolean isStored;

    public KeyChange(Database database, Bytes key, Edit edit) {
        this(database, key, edit, false);
    }

    private KeyChange(Database database, Bytes key, Edit edit, boolean isStored) {
        this.isStored = isStored;
        this.database = database;
        this.key = key;
        this.edit = edit;
    }

    static KeyChange read(FieldReader in, Keyspace keyspace) {
        Database database = keyspace.database(Text.decode(in.bytes()), in.integer());
        return new KeyChange(database, Bytes.read(in), EditType.read(in), true);
    }

    @Override
    public int type() {
        return TYPE;
    }

    @Override
    public void writeTo(FieldWriter out) {
        out.bytes(Text.encode(database.vhost)).number(database.number).bytes(key.array());
        edit.writeTo(out.number(edit.type().number));
    }

    @Override
    public void apply() {
        if (!isStored || !edit.isOfItsKey() || LossEdits.prepare(database, key, edit)) {
            edit.applyTo(database, key);
            database.settle();
        }
    }

    @Override
    public void forEachHeld(Consumer<Held> visitor) {
        edit.forEachHeld(visitor);
    }
}
