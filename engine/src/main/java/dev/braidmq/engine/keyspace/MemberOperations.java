package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be done to hashes, sets and sorted sets alike. A key goes with its last member. */
public abstract sealed class MemberOperations permits Hashes, Sets, SortedSets {
    final KeyAccess keys;

    private final Class<? extends Members<?>> kind;

    MemberOperations(KeyAccess keys, Class<? extends Members<?>> kind) {
        this.keys = keys;
        this.kind = kind;
    }

    public final int size(Bytes key) {
        Members<?> members = keys.toRead(key, kind);
        return members == null ? 0 : members.table().size();
    }

    public final boolean contains(Bytes key, Bytes name) {
        Members<?> members = keys.toRead(key, kind);
        return members != null && valueIn(members, name) != null;
    }

    /** Returns the fields or members in the order that they were added. */
    public final List<Bytes> names(Bytes key) {
        Members<?> members = keys.toRead(key, kind);
        if (members == null) {
            return List.of();
        }
        keys.room.requireToHold(members.costBytes());
        return KeyspaceException.reading(members.table()::names);
    }

    public final @Nullable Bytes random(Bytes key) {
        Members<?> members = keys.toRead(key, kind);
        return members == null
                ? null
                : KeyspaceException.reading(() -> members.table().random(keys.manager.random));
    }

    /** Returns up to so many more names. A cursor of 0 starts a scan. */
    public final Scan scan(Bytes key, long cursor, int count) {
        Members<?> members = keys.toRead(key, kind);
        return members == null
                ? Scan.NOTHING
                : KeyspaceException.reading(() -> members.table().scan(cursor, count));
    }

    /** Returns whether it was there. */
    public final boolean remove(Bytes key, Bytes name) {
        return remove(key, name, Right.WRITE);
    }

    /** Removes a name as a pop does, which needs only the right to read. */
    public final boolean take(Bytes key, Bytes name) {
        return remove(key, name, Right.READ);
    }

    /** Takes some names. A lack of room or a damaged page stops it before the first, as the client would get none of them. */
    public final void takeAll(Bytes key, Collection<Bytes> names) {
        keys.room.requireToLog(keys.database(), key, names);
        if (names.size() > 1) {
            names.forEach(name -> requireRemovable(key, name));
        }
        names.forEach(name -> take(key, name));
    }

    /** Refuses at once if a damaged page would keep a name from being removed. */
    public final void requireRemovable(Bytes key, Bytes name) {
        KeyspaceException.reading(() -> {
            new MemberEdits.MemberRemoved(name).prepare(keys.database(), key);
            return name;
        });
    }

    static <V> @Nullable V valueIn(@Nullable Members<V> members, Bytes name) {
        return members == null
                ? null
                : KeyspaceException.reading(() -> members.table().get(name));
    }

    private boolean remove(Bytes key, Bytes name, Right right) {
        Members<?> members = keys.toChange(key, kind, right);
        if (members == null || valueIn(members, name) == null) {
            return false;
        }
        keys.edit(key, members.table().size() == 1 ? new KeyEdits.Removed() : new MemberEdits.MemberRemoved(name));
        return true;
    }
}
