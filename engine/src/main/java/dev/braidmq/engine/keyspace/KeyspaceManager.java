package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.Store;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Joins the keyspace to the log and the scheduler, and is the task that removes the keys that have expired. */
public final class KeyspaceManager extends Task implements KeyspaceFeed.Host {
    private final Recorder recorder;
    private final MessageBlobs blobs;
    private final VhostTable vhosts;
    private final Statistics statistics;
    private final Keyspace keyspace;

    private final KeyspaceFeed feed;

    public KeyspaceManager(
            Scheduler scheduler,
            Recorder recorder,
            MessageBlobs blobs,
            VhostTable vhosts,
            Statistics statistics,
            Keyspace keyspace,
            Store store,
            KeyspaceFeed.Limits limits,
            RandomGenerator random) {
        super(scheduler);
        this.recorder = recorder;
        this.blobs = blobs;
        this.vhosts = vhosts;
        this.statistics = statistics;
        this.keyspace = keyspace;
        this.feed = new KeyspaceFeed(keyspace, store, limits, new SplittableRandom(random.nextLong()), this);
    }

    /** Opens a way to the keys of a vhost, which the caller closes. */
    public Keys open(Rights rights) {
        return feed.open(rights.vhost().name(), new KeyRights(rights));
    }
    /** Whether the keys take more memory than they may. */
    public boolean isFull() {
        return feed.isFull();
    }
    /** Returns 0 for a key that is no list. */
    public long listLength(Vhost vhost, Address list) {
        return keyspace.listLength(vhost.name(), list.database(), Bytes.of(list.name()));
    }

    @Override
    public void record(KeyChange change) {
        recorder.record(new KeyspaceTable.KeyChanged(change));
    }

    @Override
    public long beginCommand() {
        recorder.beginCommand();
        return nowMillis();
    }

    @Override
    public BlobRef appendPart(ByteBuffer bytes) {
        return blobs.appendPart(bytes);
    }

    @Override
    public ByteBuffer bodyOf(Blob blob) {
        return blobs.bodyOf(blob);
    }

    @Override
    public void expireAt(long millis) {
        wakeAt(millis);
    }

    @Override
    public void countDropped(String vhost, DropReason reason, long messages) {
        // Salvage keeps the keys of a vhost that it has lost.
        Vhost found = vhosts.find(vhost);
        if (found != null) {
            statistics.countDropped(found, reason, messages);
        }
    }

    @Override
    protected void run() {
        if (beginStep()) {
            expireAt(feed.expire(nowMillis(), SLICE));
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
