package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import dev.braidmq.engine.keyspace.state.ScanTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations on hashes. */
public final class Hashes extends MemberOperations {
    Hashes(KeyAccess keys) {
        super(keys, Members.OfHash.class);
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
        Members.OfHash hash = keys.toRead(key, Members.OfHash.class);
        if (hash == null) {
            return List.of();
        }
        keys.room.requireToHold(hash.costBytes());
        List<ScanTable.Slot<Payload>> fields = KeyspaceException.reading(hash.table()::all);
        return keys.reader.values(fields.stream().map(ScanTable.Slot::value).toList(), List::of);
    }

    /** Returns whether the field is new. */
    public boolean set(Bytes key, Bytes field, byte[] value) {
        KeyAccess.requireName(field, Keys.MAX_MEMBER_BYTES, "field");
        boolean isNew = valueIn(keys.open(key, KeyType.HASH, Members.OfHash.class), field) == null;
        Payload stored = keys.store(value, Strings.MAX_INLINE_BYTES);
        keys.edit(key, new MemberEdits.FieldsSet(List.of(new ScanTable.Slot<>(field, stored, 0))));
        return isNew;
    }

    private @Nullable Payload find(Bytes key, Bytes field) {
        return valueIn(keys.toRead(key, Members.OfHash.class), field);
    }
}
