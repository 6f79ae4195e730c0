package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.state.HashValue;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import dev.braidmq.engine.keyspace.state.ScanTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations on hashes. */
public final class Hashes extends MemberOperations {
    /** An edit ends once its fields cost so much, so that the limits on a command and on the cache are looked at in between. */
    private static final int EDIT_BYTES = 16 << 10;

    Hashes(KeyAccess keys) {
        super(keys, HashValue.class);
    }

    public byte @Nullable [] get(Bytes key, Bytes field) {
        Payload value = find(key, field);
        return value == null ? null : keys.reader.value(value);
    }

    public int length(Bytes key, Bytes field) {
        Payload value = find(key, field);
        return value == null ? 0 : value.sizeBytes();
    }

    /** Returns the values, in the order of {@link #names}. */
    public List<byte[]> values(Bytes key) {
        HashValue hash = keys.toRead(key, HashValue.class);
        if (hash == null) {
            return List.of();
        }
        keys.room.requireToHold(hash.costBytes());
        List<ScanTable.Slot<Payload>> fields = KeyspaceException.reading(hash.table()::all);
        List<Payload> values = new ArrayList<>(fields.size());
        fields.forEach(field -> values.add(field.value()));
        return keys.reader.values(values, List::of);
    }

    /** Returns whether the field is new. */
    public boolean set(Bytes key, Bytes field, byte[] value) {
        return setAll(key, List.of(field), List.of(value)) > 0;
    }

    /** Gives each field the value at its position, and returns how many of them are new. */
    public int setAll(Bytes key, List<Bytes> fields, List<byte[]> values) {
        fields.forEach(field -> KeyAccess.requireName(field, Keys.MAX_MEMBER_BYTES, "field"));
        int added = 0;
        for (int at = 0; at < fields.size(); ) {
            HashValue hash = keys.open(key, KeyType.HASH, HashValue.class);
            int sizeBefore = hash.table().size();
            List<ScanTable.Slot<Payload>> slots = new ArrayList<>();
            for (long bytes = 0; at < fields.size() && bytes < EDIT_BYTES; at++) {
                slots.add(
                        new ScanTable.Slot<>(fields.get(at), keys.store(values.get(at), Strings.MAX_INLINE_BYTES), 0));
                bytes += (long) Members.MEMBER_BYTES + fields.get(at).length() + values.get(at).length;
            }
            keys.edit(key, new MemberEdits.FieldsSet(slots));
            added += hash.table().size() - sizeBefore;
        }
        return added;
    }

    private @Nullable Payload find(Bytes key, Bytes field) {
        return valueIn(keys.toRead(key, HashValue.class), field);
    }
}
