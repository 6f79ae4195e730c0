package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.ScanTable;
import dev.braidmq.engine.keyspace.state.SetValue;
import java.util.List;

/** Operations on sets. */
public final class Sets extends MemberOperations {
    Sets(KeyAccess keys) {
        super(keys, SetValue.class);
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes key, Bytes member) {
        KeyAccess.requireName(member, Keys.MAX_MEMBER_BYTES, "member");
        boolean isNew = valueIn(keys.open(key, KeyType.SET, SetValue.class), member) == null;
        if (isNew) {
            keys.edit(key, new MemberEdits.MembersAdded(List.of(new ScanTable.Slot<>(member, true, 0))));
        }
        return isNew;
    }
}
