package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.ListValue;
import dev.braidmq.engine.keyspace.state.StringValue;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
    public static final int MAX_KEY_BYTES = 64 << 10;

    /** For the fields of hashes and the members of sets and sorted sets. */
    public static final int MAX_MEMBER_BYTES = 8 << 20;

    /** Small enough that one command can always write a value, and another read it back. */
    public static final int MAX_VALUE_BYTES = 32 << 20;

    /** Once a command, transaction or script has logged so much, it can change nothing more. */
    static final long MAX_EFFECT_BYTES = 64 << 20;

    /** A command that has had to wait so often reads the rest at once, so that it always ends. */
    private static final int MAX_WAITS = 4;

    private static final int MAX_WARMED_KEYS = 64;

    // The most that one member takes in memory and in the log, besides the names.
    private static final int MEMBER_BYTES = 160;
    private static final int RECORD_BYTES = 48;

    /** What a client may do. */
    public interface Rights {
        /** Whether it has a right on a key or, given none, on every key. */
        boolean has(Right right, @Nullable Bytes key);

        Refusal refusal(Right right, @Nullable Bytes key);
    }

    private record Watched(Database database, Bytes key) {}

    final KeyspaceManager manager;
    final PayloadReader reader;

    private final Rights rights;
    private final Set<Watched> watched = new HashSet<>();
    private final Lists lists;
    private final Streams streams;

    /** What it takes to watch and wait on its keys. */
    private final FairShares.Share listening;

    private Database database;
    private long nowMillis;
    private long watchedBytes;
    private boolean watchBroken;
    private long missesAtBegin;
    private long allowedMemoryBytes;
    private boolean beganOverfull;
    private int waits;
    private boolean changed;

    @SuppressWarnings("this-escape") // They only keep the reference.
    Keys(KeyspaceManager manager, String vhost, Rights rights) {
        this.manager = manager;
        this.listening = manager.listeners.openShare();
        this.reader = manager.reader;
        this.rights = rights;
        this.database = manager.keyspace.database(vhost, 0);
        this.lists = new Lists(this);
        this.streams = new Streams(this);
    }

    /**
     * Starts a command, a transaction or a script. Time stands still until it ends.
     *
     * @param mayWait whether it can be run again, so that a read before its first change may throw {@link NotLoaded}
     */
    public void begin(boolean mayWait) {
        nowMillis = manager.beginCommand();
        reader.begin(mayWait && waits < MAX_WAITS);
        missesAtBegin = reader.misses;
        long marginBytes = maxMemoryBytes() / 4 + (1 << 20);
        beganOverfull = memoryBytes() > maxMemoryBytes() + marginBytes;
        // Whatever may start has the whole margin to itself, so that it can put back what it takes.
        allowedMemoryBytes =
                (beganOverfull ? maxMemoryBytes() : Math.max(maxMemoryBytes(), memoryBytes())) + marginBytes;
        changed = false;
    }

    /** Ends it, however it went, and then serves the clients that were waiting for what it did. */
    public void end() {
        waits = reader.mayWait && reader.misses > missesAtBegin ? waits + 1 : 0;
        changed = false;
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
        manager.countDropped(database.vhost(), reason, messages);
    }

    public Lists lists() {
        return lists;
    }

    public Streams streams() {
        return streams;
    }

    public Strings strings() {
        return new Strings(this);
    }

    public Hashes hashes() {
        return new Hashes(this);
    }

    public Sets sets() {
        return new Sets(this);
    }

    public SortedSets sortedSets() {
        return new SortedSets(this);
    }

    public long nowMillis() {
        return nowMillis;
    }

    /** Returns the monotonic time of the command at hand. */
    public long uptimeMillis() {
        return manager.uptimeMillis();
    }

    /** Whether the command, transaction or script at hand has changed a key, other than by finding it expired. */
    public boolean hasChanged() {
        return changed;
    }

    /** Whether commands that add to the keys must be refused. Reads, pops and deletes go on. */
    public boolean isFull() {
        return manager.isFull();
    }

    /** Whether the keys were so far past their cap at {@link #begin} that even what has changed one cannot add. */
    public boolean beganOverfull() {
        return beganOverfull;
    }

    public DiskAllowance disk() {
        return manager.disk;
    }

    public long memoryBytes() {
        return manager.keyspace.memoryBytes();
    }

    public long maxMemoryBytes() {
        return manager.maxMemoryBytes();
    }

    /** See {@link KeyspaceManager#budgetProblem}. */
    public @Nullable String budgetProblem() {
        return manager.budgetProblem();
    }

    public int selected() {
        return database.number();
    }

    /** Chooses the database, from 0 to below {@link Keyspace#DATABASES}, that everything else here is about. */
    public void select(int number) {
        database = sibling(number);
    }

    public int size() {
        return database.keys().size();
    }

    public int expiringCount() {
        return database.expiries().size();
    }

    public boolean may(Right right, Bytes name) {
        return rights.has(right, name);
    }

    /** Returns null if there is no such key. */
    public @Nullable KeyType type(Bytes key) {
        KeyValue value = toAskAbout(key, KeyValue.class);
        return value == null ? null : value.type();
    }

    /** Returns what a key counts for against the cap on memory, or 0 if it is not there. */
    public long memoryBytes(Bytes key) {
        KeyValue value = toAskAbout(key, KeyValue.class);
        return value == null ? 0 : value.costBytes();
    }

    /** Returns when a key expires, or 0 if it never does or is not there. */
    public long expiresMillis(Bytes key) {
        KeyValue value = toAskAbout(key, KeyValue.class);
        return value == null ? 0 : value.expiresMillis();
    }

    /** Sets when a key expires, if it is there. A time that has come removes it. */
    public void expireAt(Bytes key, long millis) {
        if (toChange(key, KeyValue.class, Right.WRITE) != null) {
            edit(key, millis <= nowMillis ? new KeyEdits.Removed() : new KeyEdits.Expires(millis));
            manager.expireAt(Math.max(millis, nowMillis));
        }
    }

    /** Keeps a key from expiring, and returns whether it would have. */
    public boolean persist(Bytes key) {
        KeyValue value = toChange(key, KeyValue.class, Right.WRITE);
        boolean expires = value != null && value.expiresMillis() != 0;
        if (expires) {
            edit(key, new KeyEdits.Expires(0));
        }
        return expires;
    }

    /** Returns whether it was there. */
    public boolean remove(Bytes key) {
        boolean exists = toChange(key, KeyValue.class, Right.WRITE) != null;
        if (exists) {
            edit(key, new KeyEdits.Removed());
        }
        return exists;
    }

    /** Removes a key so that some members can take its place, or refuses at once if they could not all be added. */
    public void clearFor(Bytes key, Collection<Bytes> members) {
        requireMayMake(key);
        requireRoomToLog(key, members);
        requireRoomToGrow(members.stream()
                .mapToLong(member -> MEMBER_BYTES + (long) member.length())
                .sum());
        remove(key);
    }

    /** Refuses at once if a change for each of some members might be stopped halfway. */
    public void requireRoomToLog(Bytes key, Collection<Bytes> members) {
        long eachBytes = RECORD_BYTES + 3L * database.vhost().length() + key.length();
        requireRoomToLog(members.stream()
                .mapToLong(member -> eachBytes + member.length())
                .sum());
    }

    /** Moves a key that is there, with its expiry, in place of whatever another holds. */
    public void move(Bytes key, int toDatabase, Bytes toKey) {
        require(Right.READ, key);
        requireMayMake(toKey);
        if (toKey.length() > key.length()) {
            manager.disk.requireRoomToGrow();
        }
        if (toChange(key, KeyValue.class, Right.WRITE) != null
                && !(toDatabase == database.number() && key.equals(toKey))) {
            Database target = sibling(toDatabase);
            edit(key, new KeyEdits.Moved(toDatabase, toKey));
            manager.listeners.announce(target, toKey);
        }
    }

    /** Copies a key that is there, with its expiry, in place of whatever another holds. */
    public void copy(Bytes key, int toDatabase, Bytes toKey) {
        requireMayMake(toKey);
        requireRoomToGrow();
        KeyValue value = toChange(key, KeyValue.class, Right.READ);
        if (value == null) {
            return;
        }
        List<Edit> edits = new ArrayList<>(List.of(new KeyEdits.Removed()));
        value.rebuild(edits::add);
        edits.add(new KeyEdits.Expires(value.expiresMillis()));
        if (value.costBytes() + (long) edits.size() * toKey.length() > MAX_EFFECT_BYTES) {
            throw KeyspaceException.tooLarge(
                    "a key that takes more than " + MAX_EFFECT_BYTES + " bytes cannot be copied");
        }
        Database target = sibling(toDatabase);
        noteChange();
        edits.forEach(edit -> manager.edit(target, toKey, edit));
    }

    /** Removes every key of the database. It needs the right to configure every name. */
    public void flush() {
        if (!rights.has(Right.CONFIGURE, null)) {
            throw rights.refusal(Right.CONFIGURE, null);
        }
        if (size() > 0) {
            manager.listeners.announceAll(database);
            noteChange();
            manager.record(database, Bytes.EMPTY, new KeyEdits.Flushed());
        }
    }

    /** Looks at up to so many more keys, and returns those that the client may know of. A cursor of 0 starts a scan. */
    public Scan scan(long cursor, int count) {
        Scan page = database.keys().scan(cursor, count);
        return new Scan(page.names().stream().filter(this::isListed).toList(), page.cursor());
    }

    /** Returns a key by chance, or null if some tries have found none that the client may know of. */
    public @Nullable Bytes random() {
        for (int tries = 0; tries < 100 && size() > 0; tries++) {
            Bytes key = database.keys().random(manager.random);
            if (isListed(key)) {
                return key;
            }
        }
        return null;
    }

    /**
     * Takes a place in line at some keys. A waiter for a stream hears of any change; others only while the type is
     * theirs.
     */
    public Waiter await(List<Bytes> keys, KeyType type, Waiter.Client client) {
        keys.forEach(key -> require(Right.READ, key));
        return new Waiter(manager.listeners, listening, database, keys, type, client);
    }

    public void watch(Bytes key) {
        toAskAbout(key, KeyValue.class);
        long costBytes = KeyListeners.costOf(key);
        KeyListeners.requireRoom(listening, costBytes);
        if (watched.add(new Watched(database, key))) {
            manager.listeners.watch(database, key, this);
            watchedBytes += costBytes;
            listening.add(costBytes);
        }
    }

    /** Whether a watched key has changed or expired. */
    public boolean isWatchBroken() {
        watched.forEach(one -> manager.find(one.database, one.key, nowMillis));
        return watchBroken;
    }

    public void unwatch() {
        for (Watched one : watched) {
            manager.listeners.unwatch(one.database, one.key, this);
        }
        watched.clear();
        listening.add(-watchedBytes);
        watchedBytes = 0;
        watchBroken = false;
    }

    /**
     * Starts to load what a transaction or script that names some keys is likely to read: their strings, and the ends of
     * their lists. It returns true if that is in memory, and otherwise calls back, after which the caller goes on anyway.
     */
    public boolean warm(List<Bytes> keys, Runnable then) {
        List<BlobRef> refs = new ArrayList<>();
        for (Bytes key : keys.subList(0, Math.min(keys.size(), MAX_WARMED_KEYS))) {
            KeyValue value = database.keys().get(key);
            if (value instanceof StringValue string) {
                refs.addAll(string.value().parts());
            } else if (value instanceof ListValue list) {
                lists.chunked.addEnds(list, refs);
            }
        }
        return !reader.fetchAny(refs, null, then);
    }

    @Override
    public void close() {
        unwatch();
    }

    void breakWatch() {
        watchBroken = true;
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
        requireRoomToLog(0);
        return find(key, kind);
    }

    /** Finds a key that the caller will add to, and may have to make. */
    <V extends KeyValue> @Nullable V toGrow(Bytes key, Class<V> kind) {
        requireMayMake(key);
        requireRoomToGrow();
        return toChange(key, kind, Right.WRITE);
    }

    /** Finds or makes a key that the caller is now certain to add to. */
    <V extends KeyValue> V open(Bytes key, KeyType type, Class<V> kind) {
        V value = toGrow(key, kind);
        return value != null ? value : make(key, type, kind);
    }

    <V extends KeyValue> V make(Bytes key, KeyType type, Class<V> kind) {
        edit(key, new KeyEdits.Made(type));
        return database.require(key, kind);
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

    /** Commands are refused at the cap before they start. This stops one that passes it by far, such as a script. */
    void requireRoomToGrow() {
        requireRoomToGrow(0);
    }

    private void noteChange() {
        reader.mayWait = false;
        changed = true;
    }

    private void requireRoomToLog(long bytes) {
        if (manager.store.openBatchBytes() + bytes > MAX_EFFECT_BYTES) {
            throw KeyspaceException.tooLarge(
                    "a command, transaction or script may write at most " + MAX_EFFECT_BYTES + " bytes");
        }
    }

    private void requireRoomToGrow(long bytes) {
        manager.disk.requireRoomToGrow();
        if (memoryBytes() + bytes > allowedMemoryBytes) {
            throw new KeyspaceException(KeyspaceException.Kind.FULL, "the keys take more than --redis-max-memory");
        }
    }

    /** Refuses a key that the client could not make. */
    public void requireMayMake(Bytes key) {
        requireName(key, MAX_KEY_BYTES, "key");
        require(Right.WRITE, key);
    }

    public void require(Right right, Bytes key) {
        if (!rights.has(right, key)) {
            throw rights.refusal(right, key);
        }
    }

    private <V extends KeyValue> @Nullable V find(Bytes key, Class<V> kind) {
        KeyValue value = manager.find(database, key, nowMillis);
        if (value != null && !kind.isInstance(value)) {
            throw new KeyspaceException(
                    KeyspaceException.Kind.WRONG_TYPE,
                    "key '" + key + "' holds a " + value.type().label());
        }
        return kind.cast(value);
    }

    private boolean isListed(Bytes key) {
        return (rights.has(Right.READ, key) || rights.has(Right.WRITE, key)) && find(key, KeyValue.class) != null;
    }

    private Database sibling(int number) {
        return manager.keyspace.database(database.vhost(), number);
    }
}
