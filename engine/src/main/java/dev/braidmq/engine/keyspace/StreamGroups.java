package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.keyspace.state.StreamEdits;
import dev.braidmq.engine.keyspace.state.StreamValue;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Operations on the consumer groups of streams, which need only the right to read. Those that name a group refuse with
 * NOT_FOUND unless it is there.
 */
public final class StreamGroups {
    /** For a count of entries that deletions have made unknown. */
    public static final long UNKNOWN = -1;

    /** How stale a polling consumer's last sight may get, so that an empty poll is seldom a write. */
    private static final long SEEN_PRECISION_MILLIS = 1000;

    /** A group at one moment. Its lag is how many entries it has not been given. */
    public record GroupStatus(Bytes name, int consumers, int pending, StreamId lastId, long entriesRead, long lag) {}

    public record ConsumerStatus(Bytes name, int pending, long seenMillis) {}

    private final KeyAccess keys;
    private final Streams streams;

    StreamGroups(KeyAccess keys, Streams streams) {
        this.keys = keys;
        this.streams = streams;
    }

    public boolean exists(Bytes key, Bytes group) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
        return stream != null && stream.groups().containsKey(group);
    }

    /** Returns the groups by name. */
    public List<GroupStatus> list(Bytes key) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
        List<GroupStatus> all = new ArrayList<>();
        if (stream != null) {
            stream.groups().forEach((name, group) -> {
                long read = isCounted(key, stream, group.entriesRead(), group.lastId())
                        ? group.entriesRead()
                        : estimateRead(key, stream, group.lastId());
                long added = stream.metadata().entriesAdded();
                long lag = added == 0 ? 0 : read == UNKNOWN ? UNKNOWN : added - read;
                all.add(new GroupStatus(
                        name,
                        group.consumers().size(),
                        group.pending().size(),
                        group.lastId(),
                        group.entriesRead(),
                        lag));
            });
        }
        return all;
    }

    /** Makes a group of a stream that is there, or moves it. It will next be given what comes after an id. */
    public void set(Bytes key, Bytes group, StreamId lastId, long entriesRead) {
        KeyAccess.requireName(group, Keys.MAX_KEY_BYTES, "group's name");
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.READ);
        if (stream != null) {
            keys.room.requireToGrow();
            keys.room.requireToGrow(stream.groups().containsKey(group) ? null : stream);
            keys.edit(key, new StreamEdits.GroupSet(group, lastId, entriesRead));
        }
    }

    /** It needs the right to write. Returns whether the group was there. */
    public boolean remove(Bytes key, Bytes group) {
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.WRITE);
        boolean exists = stream != null && stream.groups().containsKey(group);
        if (exists) {
            keys.edit(key, new StreamEdits.GroupRemoved(group));
        }
        return exists;
    }

    /** Returns a group's consumers by name. */
    public List<ConsumerStatus> consumers(Bytes key, Bytes group) {
        return require(key, group).consumers().values().stream()
                .map(known -> new ConsumerStatus(known.name(), known.pending().size(), known.seenMillis()))
                .toList();
    }

    /** Notes that a consumer is active, and returns whether it is new. */
    public boolean see(Bytes key, Bytes group, Bytes consumer) {
        return see(key, group, consumer, 1);
    }

    /** Removes a consumer, and returns how many pending entries went with it. */
    public int removeConsumer(Bytes key, Bytes group, Bytes consumer) {
        StreamValue.Group found = require(key, group);
        StreamValue.GroupConsumer known = found.consumers().get(consumer);
        if (known == null) {
            return 0;
        }
        long walkedBytes = found.walkedToRemove(known).stream()
                .mapToLong(one -> one.pending().size() * PendingEntries.costOf(one.name()))
                .sum();
        if (walkedBytes > PendingEntries.MAX_CHANGED_BYTES) {
            throw KeyspaceException.tooLarge(
                    "the consumer and the rest of its group both have too many pending entries;"
                            + " acknowledge or claim its own first, or destroy the group");
        }
        int count = known.pending().size();
        keys.edit(key, new StreamEdits.ConsumerRemoved(group, consumer));
        keys.events.emit(KeyEvent.XGROUP_DELCONSUMER, key);
        return count;
    }

    /**
     * Gives a consumer up to so many entries that its group has not had. Unless told not to, it notes them as pending.
     */
    public List<Streams.Entry> readNew(Bytes key, Bytes name, Bytes consumer, long maxCount, boolean awaitsAck) {
        List<Streams.Entry> entries = upcoming(key, name, maxCount);
        deliver(key, name, consumer, entries, awaitsAck);
        return entries;
    }

    /** Returns up to so many entries that a group has not had, and changes nothing. */
    public List<Streams.Entry> upcoming(Bytes key, Bytes group, long maxCount) {
        return streams.after(key, require(key, group).lastId(), maxCount);
    }

    /** Gives a consumer what {@link #upcoming} has just returned. */
    public void deliver(Bytes key, Bytes name, Bytes consumer, List<Streams.Entry> entries, boolean awaitsAck) {
        StreamValue.Group group = require(key, name);
        StreamValue stream = Objects.requireNonNull(keys.toRead(key, StreamValue.class));
        if (entries.isEmpty()) {
            see(key, name, consumer, SEEN_PRECISION_MILLIS);
            return;
        }
        if (awaitsAck) {
            keys.room.requireToGrow();
            long nameBytes = (long) key.length() + name.length() + consumer.length();
            if (nameBytes * entries.size() > CommandRoom.MAX_EFFECT_BYTES) {
                throw KeyspaceException.tooLarge("too many entries would become pending at once; give a count");
            }
        }
        StreamId lastId = entries.get(entries.size() - 1).id();
        // A count that was unknown can become known at the stream's first entry, and holds from there on.
        long read = group.entriesRead();
        for (Streams.Entry entry : entries) {
            read = isCounted(key, stream, read, entry.id()) ? read + 1 : estimateRead(key, stream, entry.id());
        }
        see(key, name, consumer);
        for (int i = 0; awaitsAck && i < entries.size(); i++) {
            keys.edit(
                    key,
                    new StreamEdits.PendingSet(
                            name, new PendingEntry(entries.get(i).id(), consumer, keys.nowMillis(), 1)));
        }
        // A damaged page may refuse a pending entry, and the group must not have passed it then.
        keys.edit(key, new StreamEdits.GroupSet(name, lastId, read));
    }

    /** Moves a group on to an id, unless it is there or beyond. */
    public void advance(Bytes key, Bytes name, StreamId lastId) {
        StreamValue.Group group = require(key, name);
        if (lastId.isAfter(group.lastId())) {
            keys.edit(key, new StreamEdits.GroupSet(name, lastId, group.entriesRead()));
        }
    }

    /** Returns the pending entries of a group, or of one of its consumers. */
    public PendingEntries pending(Bytes key, Bytes group, @Nullable Bytes consumer) {
        StreamValue.Group found = require(key, group);
        if (consumer == null) {
            return new PendingEntries(found.pending(), keys.room);
        }
        StreamValue.GroupConsumer known = found.consumers().get(consumer);
        return new PendingEntries(known == null ? null : known.pending(), keys.room);
    }

    /** Notes that an entry has been given again, or claimed. */
    public void setPending(Bytes key, Bytes group, PendingEntry pending) {
        if (!require(key, group).consumers().containsKey(pending.consumer())) {
            see(key, group, pending.consumer());
        }
        keys.edit(key, new StreamEdits.PendingSet(group, pending));
    }

    /** Returns whether the entry was pending. */
    public boolean acknowledge(Bytes key, Bytes group, StreamId id) {
        boolean isPending = pending(key, group, null).get(id) != null;
        if (isPending) {
            keys.edit(key, new StreamEdits.PendingRemoved(group, id));
        }
        return isPending;
    }

    private boolean see(Bytes key, Bytes group, Bytes consumer, long precisionMillis) {
        StreamValue.GroupConsumer known = require(key, group).consumers().get(consumer);
        if (known == null) {
            KeyAccess.requireName(consumer, Keys.MAX_KEY_BYTES, "consumer's name");
            keys.room.requireToGrow();
            keys.room.requireToGrow(keys.find(key, StreamValue.class));
        }
        if (known == null || Math.abs(keys.nowMillis() - known.seenMillis()) >= precisionMillis) {
            keys.edit(key, new StreamEdits.ConsumerSeen(group, consumer, keys.nowMillis()));
        }
        if (known == null) {
            keys.events.emit(KeyEvent.XGROUP_CREATECONSUMER, key);
        }
        return known == null;
    }

    private StreamValue.Group require(Bytes key, Bytes name) {
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.READ);
        StreamValue.Group group = stream == null ? null : stream.groups().get(name);
        if (group == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no group '" + name + "' of stream '" + key + "'");
        }
        return group;
    }

    /** Whether a group's count of what it has read still holds from an id on, as nothing there was deleted. */
    private boolean isCounted(Bytes key, StreamValue stream, long entriesRead, StreamId from) {
        return entriesRead != UNKNOWN && (from.isAfter(stream.metadata().maxDeletedId()) || !hasGaps(key, stream));
    }

    private boolean hasGaps(Bytes key, StreamValue stream) {
        StreamId deleted = stream.metadata().maxDeletedId();
        return stream.size() > 0
                && !deleted.equals(StreamId.MIN)
                && !streams.firstId(key).isAfter(deleted);
    }

    /** Returns how many entries had been added up to an id, where the ends of the stream tell. */
    private long estimateRead(Bytes key, StreamValue stream, StreamId id) {
        long added = stream.metadata().entriesAdded();
        int toLast = id.compareTo(stream.metadata().lastId());
        if (added == 0 || toLast == 0 || (toLast < 0 && stream.size() == 0)) {
            return added;
        }
        int toFirst = toLast > 0 || hasGaps(key, stream) ? 1 : id.compareTo(streams.firstId(key));
        return toFirst > 0 ? UNKNOWN : added - stream.size() + (toFirst == 0 ? 1 : 0);
    }
}
