package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.keyspace.state.ListValue;
import dev.braidmq.engine.keyspace.state.StringValue;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One client's way to the keys of a vhost. Everything but {@link #warm} and {@link #close} happens between {@link #begin}
 * and {@link #end}, and whatever happens there commits together.
 *
 * <p>Reading a key and popping from it need the right to read, any other change the right to write, and asking about it
 * either. Arrays that are passed in or returned may be kept, so nobody may change them.
 */
public final class Keys implements AutoCloseable {
    public static final int MAX_KEY_BYTES = Keyspace.MAX_KEY_BYTES;

    /** For the fields of hashes and the members of sets and sorted sets. */
    public static final int MAX_MEMBER_BYTES = 8 << 20;

    /** Small enough that one command can always write a value, and another read it back. */
    public static final int MAX_VALUE_BYTES = 32 << 20;

    private static final int MAX_WARMED_KEYS = 64;

    /** Enough for a few items or entries, whose values are kept by address, and for the chunks that they begin. */
    private static final int FEW_ITEMS_BYTES = 4 << 10;

    /** What a client may do. */
    public interface Rights {
        /** Whether it has a right on a key or, given none, on every key. */
        boolean has(Right right, @Nullable Bytes key);

        Refusal refusal(Right right, @Nullable Bytes key);

        default Actor actor() {
            return Actor.BROKER;
        }
    }

    final KeyAccess access;

    private final KeyspaceManager manager;
    private final Lists lists;
    private final Streams streams;
    private final Watches watches;
    private final Reruns reruns = new Reruns();

    Keys(KeyspaceManager manager, String vhost, Rights rights) {
        this.manager = manager;
        this.access = new KeyAccess(manager, vhost, rights);
        this.lists = new Lists(access);
        this.streams = new Streams(access);
        this.watches = new Watches(access);
    }

    /**
     * Starts a command, a transaction or a script. Time stands still until it ends.
     *
     * @param mayWait whether it can be run again, so that a read before its first change may throw {@link NotLoaded}
     */
    public void begin(boolean mayWait) {
        access.begin(mayWait && reruns.mayWaitAgain());
    }

    /** Says that it can no longer be run again, since it is about to change something besides keys. */
    public void stopWaiting() {
        access.reader.mayWait = false;
    }

    /** Ends it, however it went, and then serves the clients that were waiting for what it did. */
    public void end() {
        reruns.note(manager.reader);
        access.end();
        manager.listeners.serveWaiters();
    }

    /**
     * Runs a command from its beginning to its end. An Error stops the engine first, as the end could commit half of
     * it.
     */
    public <T> T run(boolean mayWait, Supplier<T> command) {
        begin(mayWait);
        try {
            return command.get();
        } catch (Error e) {
            manager.store.fail(e);
            throw e;
        } finally {
            end();
        }
    }

    /** Counts items, entries or published messages that were dropped because the client asked for that. */
    public void countDropped(DropReason reason, long messages) {
        access.countDropped(reason, messages);
    }

    public Lists lists() {
        return lists;
    }

    public Streams streams() {
        return streams;
    }

    public Watches watches() {
        return watches;
    }

    public KeyEvents events() {
        return access.events;
    }

    public Strings strings() {
        return new Strings(access);
    }

    public Hashes hashes() {
        return new Hashes(access);
    }

    public Sets sets() {
        return new Sets(access);
    }

    public SortedSets sortedSets() {
        return new SortedSets(access);
    }

    public KeyStatistics statistics() {
        return new KeyStatistics(access);
    }

    public long nowMillis() {
        return access.nowMillis();
    }

    /** Returns the monotonic time of the command at hand. */
    public long uptimeMillis() {
        return manager.uptimeMillis();
    }

    /** Whether the command, transaction or script at hand has changed a key, other than by finding it expired. */
    public boolean hasChanged() {
        return access.hasChanged();
    }

    public DiskAllowance disk() {
        return manager.disk;
    }

    /** Returns what the cache of all vhosts' keys takes. */
    public long memoryBytes() {
        return manager.keyspace.memoryBytes();
    }

    /** Returns about what all vhosts' keys would take if all of them were cached. */
    public long datasetBytes() {
        return manager.keyspace.totals().costBytes();
    }

    /** Returns the size of the cache. */
    public long maxMemoryBytes() {
        return manager.cacheBytes();
    }

    /** Refuses to have members in memory together whose keys {@link #memoryBytes(Bytes) count for} so much. */
    public void requireRoomToHold(long bytes) {
        access.room.requireToHold(bytes);
    }

    public int selected() {
        return access.database().number();
    }

    /** Chooses the database, from 0 to below {@link Keyspace#DATABASES}, that everything else here is about. */
    public void select(int number) {
        access.select(number);
    }

    public long size() {
        return access.database().totals().count();
    }

    public long expiringCount() {
        return access.database().totals().expiringCount();
    }

    public boolean may(Right right, Bytes name) {
        return access.rights.has(right, name);
    }

    public boolean mayOnAll(Right right) {
        return access.rights.has(right, null);
    }

    /** Returns null if there is no such key. */
    public @Nullable KeyType type(Bytes key) {
        KeyValue value = access.toAskAbout(key, KeyValue.class);
        return value == null ? null : value.type();
    }

    /** Returns about what a key would take if all of it were cached, or 0 if it is not there. */
    public long memoryBytes(Bytes key) {
        KeyValue value = access.toAskAbout(key, KeyValue.class);
        return value == null ? 0 : value.costBytes();
    }

    /** Returns when a key expires, or 0 if it never does or is not there. */
    public long expiresMillis(Bytes key) {
        KeyValue value = access.toAskAbout(key, KeyValue.class);
        return value == null ? 0 : value.expiresMillis();
    }

    /** Sets when a key expires, if it is there. A time that has come removes it. */
    public void expireAt(Bytes key, long millis) {
        if (access.toChange(key, KeyValue.class, Right.WRITE) != null) {
            access.edit(key, millis <= nowMillis() ? new KeyEdits.Removed() : new KeyEdits.Expires(millis));
            manager.expireAt(Math.max(millis, nowMillis()));
        }
    }

    /** Keeps a key from expiring, and returns whether it would have. */
    public boolean persist(Bytes key) {
        KeyValue value = access.toChange(key, KeyValue.class, Right.WRITE);
        boolean expires = value != null && value.expiresMillis() != 0;
        if (expires) {
            access.edit(key, new KeyEdits.Expires(0));
        }
        return expires;
    }

    /** Returns whether it was there. */
    public boolean remove(Bytes key) {
        boolean exists = access.toChange(key, KeyValue.class, Right.WRITE) != null;
        if (exists) {
            access.edit(key, new KeyEdits.Removed());
        }
        return exists;
    }

    /** Removes a key so that some members can take its place, or refuses at once if they could not all be added. */
    public void clearFor(Bytes key, Collection<Bytes> members) {
        requireMayMake(key);
        access.room.requireToLog(access.database(), key, members);
        access.room.requireToGrow();
        remove(key);
    }

    /** Moves a key that is there, with its expiry, in place of whatever another holds. */
    public void move(Bytes key, int toDatabase, Bytes toKey) {
        require(Right.READ, key);
        requireMayMake(toKey);
        if (toKey.length() > key.length()) {
            manager.disk.requireRoomToGrow();
        }
        if (access.toChange(key, KeyValue.class, Right.WRITE) != null
                && !(toDatabase == access.database().number() && key.equals(toKey))) {
            Database target = access.database(toDatabase);
            access.edit(key, new KeyEdits.Moved(toDatabase, toKey));
            manager.listeners.announce(target, toKey);
        }
    }

    /** Copies a key that is there, with its expiry, in place of whatever another holds. */
    public void copy(Bytes key, int toDatabase, Bytes toKey) {
        requireMayMake(toKey);
        access.room.requireToGrow();
        KeyValue value = access.toChange(key, KeyValue.class, Right.READ);
        if (value == null) {
            return;
        }
        Database target = access.database(toDatabase);
        List<Edit> edits = new ArrayList<>(List.of(new KeyEdits.Removed()));
        if (value.costBytes() <= CommandRoom.MAX_EFFECT_BYTES) {
            KeyspaceException.reading(() -> {
                value.rebuild(edits::add);
                return target.get(toKey);
            });
        }
        edits.add(new KeyEdits.Expires(value.expiresMillis()));
        if (value.costBytes() + (long) edits.size() * toKey.length() > CommandRoom.MAX_EFFECT_BYTES) {
            throw KeyspaceException.tooLarge(
                    "a key that takes more than " + CommandRoom.MAX_EFFECT_BYTES + " bytes cannot be copied");
        }
        access.noteChange();
        edits.forEach(edit -> manager.edit(target, toKey, edit));
    }

    /** Removes every key of the database. It needs the right to configure every name. */
    public void flush() {
        if (!access.rights.has(Right.CONFIGURE, null)) {
            throw access.rights.refusal(Right.CONFIGURE, null);
        }
        if (size() > 0 || !access.database().unknownNames().isEmpty()) {
            manager.listeners.announceAll(access.database());
            access.noteChange();
            access.rights
                    .actor()
                    .did(Action.FLUSH.event().with("db", selected()).with("keys", size()));
            manager.record(access.database(), Bytes.EMPTY, new KeyEdits.Flushed());
        }
    }

    /** Looks at up to so many more keys, and returns those that the client may know of. A cursor of 0 starts a scan. */
    public Scan scan(long cursor, int count) {
        if (!access.database().unknownNames().isEmpty()) {
            throw KeyspaceException.lost(access.database().unknownNames().get(0).lost());
        }
        List<Bytes> names = new ArrayList<>();
        long next = KeyspaceException.reading(() -> access.database().order().scan(cursor, count, (key, millis) -> {
            if (mayKnowOf(key) && (millis == 0 || millis >= nowMillis())) {
                names.add(key);
            }
        }));
        Collections.reverse(names);
        return new Scan(names, next);
    }

    /** Returns a key by chance, or null if some tries have found none that the client may know of. */
    public @Nullable Bytes random() {
        for (int tries = 0; tries < 100 && size() > 0; tries++) {
            Bytes key =
                    KeyspaceException.reading(() -> access.database().order().random(manager.random));
            if (key != null && mayKnowOf(key) && access.find(key, KeyValue.class) != null) {
                return key;
            }
        }
        return null;
    }

    /**
     * Starts to load what a transaction or script that names some keys is likely to read: their strings, and the ends of
     * their lists. It returns true if that is in memory, and otherwise calls back, after which the caller goes on anyway.
     */
    public boolean warm(List<Bytes> keys, Runnable then) {
        List<BlobRef> refs = new ArrayList<>();
        for (Bytes key : keys.subList(0, Math.min(keys.size(), MAX_WARMED_KEYS))) {
            KeyValue value = access.database().getIfReadable(key);
            if (value instanceof StringValue string) {
                refs.addAll(string.value().parts());
            } else if (value instanceof ListValue list) {
                lists.chunked.addEnds(list, refs);
            }
        }
        return !access.reader.fetchAny(refs, null, then);
    }

    @Override
    public void close() {
        watches.unwatch();
    }

    /** Refuses a key that the client could not make. */
    public void requireMayMake(Bytes key) {
        access.requireMayMake(key);
    }

    /** Returns why a key cannot take a few more items now, such as damage or a list's length, or null. */
    public @Nullable String whyCannotGrow(Bytes key) {
        try {
            access.room.requireUnclogged();
            access.room.requireToGrow(access.find(key, KeyValue.class), FEW_ITEMS_BYTES);
            return null;
        } catch (KeyspaceException e) {
            return e.text();
        }
    }

    public void require(Right right, Bytes key) {
        access.require(right, key);
    }

    private boolean mayKnowOf(Bytes key) {
        return access.rights.has(Right.READ, key) || access.rights.has(Right.WRITE, key);
    }
}
