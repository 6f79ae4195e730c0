package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How the operations of one client find and edit keys. Each way of finding a key checks the rights and the room that its
 * purpose needs, so that nothing is refused after the first edit.
 */
final class KeyAccess {
    final KeyspaceManager manager;
    final PayloadReader reader;
    final CommandRoom room;
    final Keys.Rights rights;
    final KeyEvents events;

    /** Whether the key that was looked for last is there. */
    boolean foundLast;

    private Database database;
    private long nowMillis;
    private boolean changed;

    KeyAccess(KeyspaceManager manager, String vhost, Keys.Rights rights) {
        this.manager = manager;
        this.reader = manager.reader;
        this.room = new CommandRoom(manager);
        this.rights = rights;
        this.events = new KeyEvents(this, manager.notifier, vhost);
        this.database = manager.keyspace.database(vhost, 0);
    }

    void begin(boolean mayWait) {
        nowMillis = manager.beginCommand();
        reader.begin(mayWait);
        changed = false;
    }

    void end() {
        changed = false;
    }

    long nowMillis() {
        return nowMillis;
    }

    boolean hasChanged() {
        return changed;
    }

    Database database() {
        return database;
    }

    Database database(int number) {
        return manager.keyspace.database(database.vhost(), number);
    }

    void select(int number) {
        database = database(number);
    }

    DiskAllowance disk() {
        return manager.disk;
    }

    void countDropped(DropReason reason, long messages) {
        manager.countDropped(database.vhost(), reason, messages);
    }

    <V extends KeyValue> @Nullable V find(Bytes key, Class<V> kind) {
        KeyValue value = manager.find(database, key, nowMillis);
        foundLast = value != null;
        if (value != null && !kind.isInstance(value)) {
            throw new KeyspaceException(
                    KeyspaceException.Kind.WRONG_TYPE,
                    "key '" + key + "' holds a " + value.type().label());
        }
        return kind.cast(value);
    }

    <V extends KeyValue> @Nullable V toRead(Bytes key, Class<V> kind) {
        require(Right.READ, key);
        return find(key, kind);
    }

    <V extends KeyValue> @Nullable V toAskAbout(Bytes key, Class<V> kind) {
        require(rights.has(Right.WRITE, key) ? Right.WRITE : Right.READ, key);
        return find(key, kind);
    }

    /** Finds a key that the caller will edit without adding to it. */
    <V extends KeyValue> @Nullable V toChange(Bytes key, Class<V> kind, Right right) {
        require(right, key);
        room.requireToLog(0);
        return find(key, kind);
    }

    /** Finds a key that the caller will add to, and may have to make. */
    <V extends KeyValue> @Nullable V toGrow(Bytes key, Class<V> kind) {
        requireMayMake(key);
        room.requireToGrow();
        V value = toChange(key, kind, Right.WRITE);
        room.requireToGrow(kind == KeyValue.class ? null : value);
        return value;
    }

    /** Finds or makes a key that the caller is now certain to add to. */
    <V extends KeyValue> V open(Bytes key, KeyType type, Class<V> kind) {
        V value = toGrow(key, kind);
        return value != null ? value : make(key, type, kind);
    }

    <V extends KeyValue> V make(Bytes key, KeyType type, Class<V> kind) {
        edit(key, new KeyEdits.Made(type));
        events.emitNew(key);
        return kind.cast(Objects.requireNonNull(database.get(key)));
    }

    void edit(Bytes key, Edit edit) {
        noteChange();
        manager.edit(database, key, edit);
    }

    /** Makes a value of some bytes, logging them if there are more than so many. */
    Payload store(byte[] bytes, int maxInlineBytes) {
        int partBytes = manager.limits.partBytes();
        if (bytes.length <= Math.min(maxInlineBytes, partBytes / 4)) {
            return Payload.inline(bytes);
        }
        BlobRef[] parts = new BlobRef[(bytes.length - 1) / partBytes + 1];
        for (int i = 0, from = 0; i < parts.length; i++, from += partBytes) {
            parts[i] = manager.appendPart(ByteBuffer.wrap(bytes, from, Math.min(partBytes, bytes.length - from)));
        }
        return Payload.logged(List.of(parts), bytes.length, ByteBuffer.wrap(bytes));
    }

    static void requireName(Bytes name, int maxBytes, String what) {
        if (name.length() > maxBytes) {
            throw KeyspaceException.tooLarge("a " + what + " may have at most " + maxBytes + " bytes");
        }
    }

    void requireMayMake(Bytes key) {
        requireName(key, Keys.MAX_KEY_BYTES, "key");
        require(Right.WRITE, key);
    }

    void require(Right right, Bytes key) {
        if (!rights.has(right, key)) {
            throw rights.refusal(right, key);
        }
    }

    /** From now on the command cannot be run again. */
    void noteChange() {
        reader.mayWait = false;
        changed = true;
    }
}
