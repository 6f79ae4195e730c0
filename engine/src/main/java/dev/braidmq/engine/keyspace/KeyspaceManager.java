package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.keyspace.events.KeyNotifier;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.KeyChange;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.Store;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.WeakHashMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Opens the keyspace to clients and records their edits. It is also the task that removes the keys that have expired. */
public final class KeyspaceManager extends Task {
    /**
     * How large things may be.
     *
     * @param cacheBytes the memory for cached keys and pages
     * @param leastPageBytes what pages get however small that is
     * @param listBytes the memory that one list or stream may take
     * @param partBytes the size of the parts that a large value is logged in
     * @param residentItems how many items may be in memory before chunks are stored early
     */
    public record Limits(long cacheBytes, long leastPageBytes, long listBytes, int partBytes, int residentItems) {}

    /** The filters of chunks may take as much as so many parts: 4 MiB, which covers about 2.4 million items. */
    private static final int FILTER_PARTS = 32;

    /** An operation may hold members that cost so much, however small the cache is. */
    private static final long MIN_HELD_BYTES = 32 << 20;

    final Keyspace keyspace;
    final Store store;
    final Limits limits;
    final RandomGenerator random;
    final PayloadReader reader;
    final ChunkFilters filters;
    final DiskAllowance disk;
    final KeyListeners listeners;
    final KeyNotifier notifier;

    /** An entry goes when its vhost does. */
    final Map<Database, Long> expiredCounts = new WeakHashMap<>();

    private final Recorder recorder;
    private final MemoryBudget budget;
    private final MessageBlobs blobs;
    private final VhostTable vhosts;
    private final Statistics statistics;
    private long cacheBytes;

    public KeyspaceManager(
            Scheduler scheduler,
            Recorder recorder,
            MessageBlobs blobs,
            VhostTable vhosts,
            Statistics statistics,
            Keyspace keyspace,
            KeyNotifier notifier,
            Store store,
            Limits limits,
            MemoryBudget budget,
            RandomGenerator random) {
        super(scheduler);
        this.recorder = recorder;
        this.blobs = blobs;
        this.vhosts = vhosts;
        this.statistics = statistics;
        this.keyspace = keyspace;
        this.notifier = notifier;
        this.store = store;
        this.disk = new DiskAllowance(store);
        this.limits = limits;
        this.budget = budget;
        this.listeners = new KeyListeners(budget);
        this.random = new SplittableRandom(random.nextLong());
        this.reader = new PayloadReader(store.fetcher(), blobs, scheduler);
        this.filters = new ChunkFilters((long) FILTER_PARTS * limits.partBytes);
        fitCache();
    }

    /** Opens a way to the keys of a vhost, which the caller closes. */
    public Keys open(Rights rights) {
        return new Keys(this, rights.vhost().name(), new KeyRights(rights));
    }

    /** Gives the cache its size, or what the memory budget leaves if that is less. It follows that in steps. */
    public void fitCache() {
        long roomBytes = budget.roomForKeysBytes();
        long wantedBytes = Math.min(limits.cacheBytes, roomBytes - roomBytes / 16);
        if (cacheBytes > roomBytes
                || (wantedBytes > cacheBytes && (wantedBytes == limits.cacheBytes || cacheBytes < roomBytes / 8 * 7))) {
            cacheBytes = wantedBytes;
            keyspace.limitMemory(cacheBytes, limits.leastPageBytes);
        }
    }

    long cacheBytes() {
        return cacheBytes;
    }

    /** Returns what the members may cost that one operation has in memory together. */
    long maxHeldBytes() {
        return Math.max(MIN_HELD_BYTES, cacheBytes);
    }

    /** Returns 0 for a key that is no list. */
    public long listLength(Vhost vhost, Address list) {
        return keyspace.listLength(vhost.name(), list.database(), Bytes.of(list.name()));
    }

    /** Describes the lists of some vhosts. */
    public Roster<ListView> lists(Set<String> vhostNames) {
        return new ListViews(keyspace, listeners).all(vhostNames);
    }

    /** Describes the streams of some vhosts that have consumer groups. */
    public Roster<StreamView> streams(Set<String> vhostNames) {
        return StreamViews.all(keyspace, vhostNames);
    }

    /** Describes the keys among which the largest backlogs of some vhosts are. */
    public Roster<BacklogView> backlogs(Set<String> vhostNames) {
        return BacklogView.all(keyspace, vhostNames);
    }

    public Map<String, WaitingJobs> waitingJobs(List<String> vhostNames) {
        return keyspace.waitingJobs(vhostNames);
    }

    public @Nullable ListView list(Vhost vhost, int database, String name) {
        return new ListViews(keyspace, listeners).one(vhost.name(), database, name);
    }

    /** Logs an edit and applies it, and tells nobody. */
    @SuppressWarnings("UnusedException")
    void record(Database database, Bytes key, Edit edit) {
        try {
            edit.prepare(database, key);
            if (edit.isOfItsKey()) {
                database.get(key);
            }
        } catch (UnreadablePageException damaged) {
            throw KeyspaceException.unreadable(damaged);
        }
        recorder.record(new KeyChange(database, key, edit));
    }

    /** Marks a point between commands, and returns the time. */
    long beginCommand() {
        recorder.beginCommand();
        disk.begin(keyspace.totals().costBytes(), keyspace.totals().loggedBytes());
        return nowMillis();
    }

    BlobRef appendPart(ByteBuffer bytes) {
        return blobs.appendPart(bytes);
    }

    /** Asks for expired keys to be removed at a time. */
    void expireAt(long millis) {
        wakeAt(millis);
    }

    void countDropped(String vhost, DropReason reason, long messages) {
        // Salvage keeps the keys of a vhost that it has lost.
        Vhost found = vhosts.find(vhost);
        if (found != null) {
            statistics.countDropped(found, reason, messages);
        }
    }

    @Override
    protected void run() {
        if (beginStep()) {
            expireAt(expire(nowMillis(), Slice.MAX_DECISIONS));
        }
    }

    /** Removes up to so many keys that have expired, and returns when there will next be any, or Long.MAX_VALUE. */
    private long expire(long nowMillis, int maxCount) {
        long nextMillis = Long.MAX_VALUE;
        int[] left = {maxCount};
        for (Database database : keyspace.databases()) {
            long millis = database.order().expire(nowMillis, () -> left[0]-- > 0, key -> removeExpired(database, key));
            nextMillis = Math.min(nextMillis - 1, millis) + 1;
        }
        listeners.serveWaiters();
        return nextMillis;
    }

    /** Returns what a key holds. One that has expired is removed first. */
    @Nullable
    @SuppressWarnings("UnusedException")
    KeyValue find(Database database, Bytes key, long nowMillis) {
        KeyValue value;
        try {
            value = database.get(key);
        } catch (UnreadablePageException damaged) {
            throw KeyspaceException.unreadable(damaged);
        }
        if (value != null && value.expiresMillis() != 0 && value.expiresMillis() < nowMillis) {
            removeExpired(database, key);
            return null;
        }
        Lost lost = database.lostOf(key, value);
        if (lost != null) {
            throw KeyspaceException.lost(lost);
        }
        return value;
    }

    private void removeExpired(Database database, Bytes key) {
        if (database.get(key) instanceof ChunkedList messages) {
            countDropped(database.vhost(), DropReason.EXPIRED, messages.size());
        }
        edit(database, key, new KeyEdits.Removed());
        expiredCounts.merge(database, 1L, Long::sum);
        notifier.emit(database.vhost(), database.number(), key, KeyEvent.EXPIRED);
    }

    void edit(Database database, Bytes key, Edit edit) {
        record(database, key, edit);
        if (edit.sparesWatches()) {
            listeners.wake(database, key);
        } else if (!edit.isQuiet()) {
            listeners.announce(database, key);
        }
    }

    /** Most users may use every name, which spares matching a pattern for each key. */
    private static final class KeyRights implements Keys.Rights {
        private final Rights rights;
        private final Set<Right> unlimited = EnumSet.noneOf(Right.class);
        private long accessVersion = -1;

        KeyRights(Rights rights) {
            this.rights = rights;
        }

        @Override
        public Actor actor() {
            return rights.actor();
        }

        @Override
        public boolean has(Right right, @Nullable Bytes key) {
            if (accessVersion != rights.version()) {
                accessVersion = rights.version();
                unlimited.clear();
                Arrays.stream(Right.values()).filter(rights::mayOnAll).forEach(unlimited::add);
            }
            return unlimited.contains(right) || (key != null && rights.may(right, key.toString()));
        }

        @Override
        public Refusal refusal(Right right, @Nullable Bytes key) {
            return rights.refused(
                    right,
                    (key == null ? "all keys" : "key '" + key + "'") + " in vhost '"
                            + rights.vhost().name() + "'");
        }
    }
}
