package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;

/** A set. */
@Durable
public final class SetValue extends Members<Boolean> {
    SetValue(KeyPages pages) {
        super(pages);
    }

    @Override
    public KeyType type() {
        return KeyType.SET;
    }

    @Override
    long costOf(Boolean value) {
        return 0;
    }

    @Override
    void write(Boolean value, FieldWriter out) {}

    @Override
    Boolean read(Bytes name, FieldReader in) {
        return true;
    }

    @Override
    Edit adding(List<ScanTable.Slot<Boolean>> slots) {
        return new MemberEdits.MembersAdded(slots);
    }
}
