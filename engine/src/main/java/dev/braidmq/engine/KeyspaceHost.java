package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.Bytes;
import dev.braidmq.engine.keyspace.KeyChange;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceFeed;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.Held;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Joins the keyspace to the log and the agenda, and is the chore that removes the keys that have expired. */
final class KeyspaceHost extends Chore implements KeyspaceFeed.Host {
    record KeyChanged(KeyChange change) implements Change, Held.Holder {
        static KeyChanged read(FieldReader in, State state) {
            return new KeyChanged(KeyChange.read(in, state.keyspace));
        }

        @Override
        public void writeTo(FieldWriter out) {
            change.writeTo(out);
        }

        @Override
        public void applyTo(State state) {
            change.apply();
        }

        @Override
        public void forEachHeld(java.util.function.Consumer<Held> visitor) {
            change.forEachHeld(visitor);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.KEY_CHANGED;
        }
    }

    final KeyspaceFeed feed;

    private final Core core;

    KeyspaceHost(Core core) {
        this.core = core;
        EngineOptions options = core.options;
        KeyspaceFeed.Limits limits = new KeyspaceFeed.Limits(
                options.keyspaceBytes(), options.partBytes(), options.store().tailEntries() / 4);
        RandomGenerator random = new SplittableRandom(core.environment.random().nextLong());
        this.feed = new KeyspaceFeed(core.state.keyspace, core.store, limits, random, this);
    }

    /** Opens a session's way to the keys of its vhost. */
    Keys open(Session session) {
        return feed.open(session.vhost.name, new SessionRights(session));
    }

    @Override
    public void record(KeyChange change) {
        core.record(new KeyChanged(change));
    }

    @Override
    public long beginCommand() {
        core.beginCommand();
        return core.nowMillis;
    }

    @Override
    public BlobRef appendPart(ByteBuffer bytes) {
        return core.blobs.appendPart(bytes);
    }

    @Override
    public ByteBuffer bodyOf(Blob blob) {
        return core.blobs.bodyOf(blob);
    }

    @Override
    public void expireAt(long millis) {
        core.agenda.wakeAt(this, millis);
    }

    @Override
    public void countDropped(String vhost, DropReason reason, long messages) {
        // Salvage keeps the keys of a vhost that it has lost.
        Vhost found = core.state.vhosts.get(vhost);
        if (found != null) {
            found.drops.count(reason, messages);
        }
    }

    @Override
    void run() {
        if (core.beginStep(this, false)) {
            expireAt(feed.expire(core.nowMillis, SLICE));
        }
    }

    /** Most users may use every name, which spares matching a pattern for each key. */
    private static final class SessionRights implements Keys.Rights {
        private final Session session;
        private final Set<Right> unlimited = EnumSet.noneOf(Right.class);
        private long accessVersion = -1;

        SessionRights(Session session) {
            this.session = session;
        }

        @Override
        public boolean has(Right right, @Nullable Bytes key) {
            if (accessVersion != session.core.accessVersion) {
                accessVersion = session.core.accessVersion;
                unlimited.clear();
                Arrays.stream(Right.values()).filter(session::mayOnAll).forEach(unlimited::add);
            }
            return unlimited.contains(right) || (key != null && session.may(right, key.toString()));
        }

        @Override
        public Refusal refusal(Right right, @Nullable Bytes key) {
            return session.refused(
                    right, (key == null ? "all keys" : "key '" + key + "'") + " in vhost '" + session.vhost.name + "'");
        }
    }
}
