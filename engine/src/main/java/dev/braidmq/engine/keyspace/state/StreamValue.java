package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A stream: its entries in the order of their ids, and its consumer groups. */
@Durable
public final class StreamValue extends ChunkedList {
    private static final int NAMED_BYTES = 240;
    private static final int PENDING_BYTES = 160;

    /** A consumer group. Each pending entry is in its own map and in its consumer's. */
    @Durable
    public static final class Group {
        final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();
        final Map<Bytes, GroupConsumer> consumers = new TreeMap<>();
        StreamId lastId = StreamId.MIN;
        long entriesRead;

        public NavigableMap<StreamId, PendingEntry> pending() {
            return Collections.unmodifiableNavigableMap(pending);
        }

        public Map<Bytes, GroupConsumer> consumers() {
            return Collections.unmodifiableMap(consumers);
        }

        public StreamId lastId() {
            return lastId;
        }

        public long entriesRead() {
            return entriesRead;
        }
    }

    /** A group's consumer. */
    @Durable
    public static final class GroupConsumer {
        final Bytes name;
        final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();
        long seenMillis;

        GroupConsumer(Bytes name) {
            this.name = name;
        }

        public long seenMillis() {
            return seenMillis;
        }

        public NavigableMap<StreamId, PendingEntry> pending() {
            return Collections.unmodifiableNavigableMap(pending);
        }

        public Bytes name() {
            return name;
        }
    }

    final Map<Bytes, Group> groups = new TreeMap<>();

    StreamMetadata metadata = new StreamMetadata(StreamId.MIN, StreamId.MIN, 0);

    StreamValue(Keyspace keyspace) {
        super(keyspace);
    }

    public StreamMetadata metadata() {
        return metadata;
    }

    public Map<Bytes, Group> groups() {
        return Collections.unmodifiableMap(groups);
    }

    @Override
    public KeyType type() {
        return KeyType.STREAM;
    }

    Group group(Bytes name) {
        Group group = groups.get(name);
        if (group == null) {
            throw new IllegalArgumentException("a stream has no group '" + name + "'");
        }
        return group;
    }

    @Applies
    Group openGroup(Bytes name) {
        return groups.computeIfAbsent(name, absent -> {
            charge(NAMED_BYTES + (long) name.length());
            return new Group();
        });
    }

    @Applies
    GroupConsumer openConsumer(Group group, Bytes name) {
        return group.consumers.computeIfAbsent(name, absent -> {
            charge(NAMED_BYTES + (long) name.length());
            return new GroupConsumer(name);
        });
    }

    @Applies
    void removeGroup(Bytes name) {
        Group group = group(name);
        List.copyOf(group.consumers.keySet()).forEach(consumer -> removeConsumer(group, consumer));
        groups.remove(name);
        charge(-NAMED_BYTES - (long) name.length());
    }

    @Applies
    void removeConsumer(Group group, Bytes name) {
        GroupConsumer consumer = group.consumers.get(name);
        if (consumer != null) {
            List.copyOf(consumer.pending.keySet()).forEach(id -> removePending(group, id));
            group.consumers.remove(name);
            charge(-NAMED_BYTES - (long) name.length());
        }
    }

    @Applies
    void setPending(Group group, PendingEntry given) {
        removePending(group, given.id());
        GroupConsumer consumer = openConsumer(group, given.consumer());
        PendingEntry pending =
                new PendingEntry(given.id(), consumer.name, given.deliveredMillis(), given.deliveryCount());
        group.pending.put(pending.id(), pending);
        consumer.pending.put(pending.id(), pending);
        charge(PENDING_BYTES);
    }

    @Applies
    void removePending(Group group, StreamId id) {
        PendingEntry pending = group.pending.remove(id);
        if (pending != null) {
            openConsumer(group, pending.consumer()).pending.remove(id);
            charge(-PENDING_BYTES);
        }
    }

    @Override
    public void rebuild(Consumer<Edit> edits) {
        super.rebuild(edits);
        edits.accept(new StreamEdits.MetadataSet(metadata));
        groups.forEach((name, group) -> {
            edits.accept(new StreamEdits.GroupSet(name, group.lastId, group.entriesRead));
            group.consumers
                    .values()
                    .forEach(consumer ->
                            edits.accept(new StreamEdits.ConsumerSeen(name, consumer.name, consumer.seenMillis)));
            group.pending.values().forEach(pending -> edits.accept(new StreamEdits.PendingSet(name, pending)));
        });
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        StreamId lastId = StreamId.MIN;
        for (Chunk chunk : chunks) {
            Invariants.require(chunk.lastId().isAfter(lastId), "a stream's ids rise", subject);
            lastId = chunk.lastId();
        }
        for (Group group : groups.values()) {
            List<PendingEntry> ofConsumers = group.consumers.values().stream()
                    .flatMap(consumer -> consumer.pending.values().stream())
                    .sorted(Comparator.comparing(PendingEntry::id))
                    .toList();
            Invariants.require(
                    ofConsumers.equals(List.copyOf(group.pending.values())),
                    "each pending entry of a group is with exactly one of its consumers",
                    subject);
        }
    }
}
