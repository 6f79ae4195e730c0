package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.PendingTable;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream: its entries in the order of their ids, and its consumer groups. */
@Durable
public final class StreamValue extends ChunkedList {
    private static final int NAMED_BYTES = 240;

    /** Filing a stream writes a consumer's name up to three times, and what it has written is then copied. */
    private static final long NAME_COPIES = 8;

    /** For each of the two tables that a pending entry is in. */
    private static final int PENDING_BYTES = 80;

    /** Pending entries come and go quickly, so they may take so many times the memory of members before they are paged. */
    private static final int PENDING_FACTOR = 8;

    /** A consumer group. Each pending entry is in its own table and in its consumer's. */
    @Durable
    public static final class Group {
        final PendingTable pending;
        final Map<Bytes, GroupConsumer> consumers = new TreeMap<>();
        StreamId lastId = StreamId.MIN;
        long entriesRead;

        Group(KeyPages pages) {
            this.pending = new PendingTable(pages);
        }

        public PendingTable pending() {
            return pending;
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

        /** Returns those whose pending entries the removal of a consumer goes through: it, or the others if they have fewer. */
        public List<GroupConsumer> walkedToRemove(GroupConsumer leaving) {
            return leaving.pending.size() <= pending.size() / 2
                    ? List.of(leaving)
                    : consumers.values().stream()
                            .filter(other -> !other.equals(leaving))
                            .toList();
        }

        /** Gives the edits that would make it anew under a name that is free. */
        public void rebuild(Bytes name, Consumer<Edit> edits) {
            edits.accept(new StreamEdits.GroupSet(name, lastId, entriesRead));
            consumers
                    .values()
                    .forEach(consumer ->
                            edits.accept(new StreamEdits.ConsumerSeen(name, consumer.name, consumer.seenMillis)));
            pending.forEach(entry -> edits.accept(new StreamEdits.PendingSet(name, entry)));
        }
    }

    /** A group's consumer. */
    @Durable
    public static final class GroupConsumer {
        final Bytes name;
        final PendingTable pending;
        long seenMillis;

        GroupConsumer(Bytes name, KeyPages pages) {
            this.pending = new PendingTable(pages);
            this.name = name;
        }

        public long seenMillis() {
            return seenMillis;
        }

        public PendingTable pending() {
            return pending;
        }

        public Bytes name() {
            return name;
        }
    }

    final Map<Bytes, Group> groups = new TreeMap<>();

    StreamMetadata metadata = new StreamMetadata(StreamId.MIN, StreamId.MIN, 0);

    private final KeyPages pages;

    // How many entries its pending tables have, and how many of those are paged.
    private long pendingCount;
    private long pagedCount;

    StreamValue(KeyPages pages) {
        this.pages = pages;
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

    @Override
    public long residentBytes() {
        return costBytes() - pagedCount * PENDING_BYTES;
    }

    /** Reads the pages that removing a pending entry, or giving it to a consumer, would change. */
    void prepare(Bytes groupName, StreamId id, @Nullable Bytes consumer) {
        Group group = group(groupName);
        PendingEntry old = group.pending.get(id);
        Stream.of(old == null ? null : old.consumer(), consumer)
                .filter(Objects::nonNull)
                .map(group.consumers::get)
                .filter(Objects::nonNull)
                .forEach(holder -> holder.pending.get(id));
    }

    /** Reads the pages that removing a consumer would change. */
    void prepareToRemove(Bytes groupName, Bytes name) {
        Group group = group(groupName);
        GroupConsumer consumer = group.consumers.get(name);
        if (consumer != null) {
            group.walkedToRemove(consumer).forEach(one -> one.pending.forEach(entry -> group.pending.get(entry.id())));
        }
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
            charge(costOf(name));
            return new Group(pages);
        });
    }

    @Applies
    GroupConsumer openConsumer(Group group, Bytes name) {
        return group.consumers.computeIfAbsent(name, absent -> {
            charge(costOf(name));
            return new GroupConsumer(name, pages);
        });
    }

    @Applies
    void removeGroup(Bytes name) {
        Group group = group(name);
        clear(group.pending);
        List.copyOf(group.consumers.values()).forEach(consumer -> drop(group, consumer));
        groups.remove(name);
        replaced(name);
        charge(-costOf(name));
    }

    @Applies
    void removeConsumer(Group group, Bytes name) {
        GroupConsumer consumer = group.consumers.get(name);
        if (consumer == null) {
            return;
        }
        List<GroupConsumer> walked = group.walkedToRemove(consumer);
        if (walked.contains(consumer)) {
            consumer.pending.forEach(entry -> remove(group.pending, entry.id()));
        } else {
            clear(group.pending);
            walked.forEach(other -> other.pending.forEach(entry -> put(group.pending, entry)));
        }
        drop(group, consumer);
    }

    /** It removes last, since a page that is emptied hands its range to a neighbour, which may be damaged. */
    @Applies
    void setPending(Group group, PendingEntry given) {
        PendingEntry old = group.pending.get(given.id());
        GroupConsumer consumer = openConsumer(group, given.consumer());
        PendingEntry pending =
                new PendingEntry(given.id(), consumer.name, given.deliveredMillis(), given.deliveryCount());
        put(group.pending, pending);
        put(consumer.pending, pending);
        if (old != null && !old.consumer().equals(consumer.name)) {
            remove(openConsumer(group, old.consumer()).pending, given.id());
        }
    }

    @Applies
    void removePending(Group group, StreamId id) {
        PendingEntry pending = remove(group.pending, id);
        if (pending != null) {
            remove(openConsumer(group, pending.consumer()).pending, id);
        }
    }

    @Applies
    @Override
    void pageIfAbove(long maxBytes, long databaseId) {
        if ((pendingCount - pagedCount) * PENDING_BYTES > PENDING_FACTOR * maxBytes) {
            Extent chosen = extent != null ? extent : new Extent(databaseId, pages.nextId());
            extent = chosen;
            for (PendingTable table : tables()) {
                int before = table.pagedCount();
                table.page(chosen);
                pagedCount += table.pagedCount() - before;
            }
        }
    }

    @Override
    void writeTo(FieldWriter out) {
        super.writeTo(out);
        new StreamEdits.MetadataSet(metadata).writeTo(out);
        out.number(groups.size());
        groups.forEach((name, group) -> {
            group.lastId.writeTo(out.bytes(name.array())).number(group.entriesRead);
            group.pending.writeTo(out);
            out.number(group.consumers.size());
            for (GroupConsumer consumer : group.consumers.values()) {
                consumer.pending.writeTo(out.bytes(consumer.name.array()).number(consumer.seenMillis));
            }
        });
    }

    @Applies
    @Override
    void readFrom(FieldReader in) {
        super.readFrom(in);
        metadata = StreamEdits.MetadataSet.read(in).metadata();
        for (int groupsLeft = in.count(); groupsLeft > 0; groupsLeft--) {
            Group group = openGroup(Bytes.read(in));
            group.lastId = StreamId.read(in);
            group.entriesRead = in.number();
            group.pending.readFrom(in, extent);
            count(group.pending, 1);
            for (int left = in.count(); left > 0; left--) {
                GroupConsumer consumer = openConsumer(group, Bytes.read(in));
                consumer.seenMillis = in.number();
                consumer.pending.readFrom(in, extent);
                count(consumer.pending, 1);
            }
        }
    }

    /** An entry that is left in either of its tables is put back in the other. */
    @Applies
    @Override
    long mend() {
        long before = pendingCount;
        for (PendingTable table : tables()) {
            count(table, -1);
            table.recount();
            count(table, 1);
        }
        if (pendingCount != before) {
            for (Group group : groups.values()) {
                group.consumers.values().forEach(one -> one.pending.forEach(entry -> put(group.pending, entry)));
                group.pending.forEach(entry -> put(openConsumer(group, entry.consumer()).pending, entry));
            }
        }
        return Math.max(0, before - pendingCount) / 2;
    }

    private static long costOf(Bytes name) {
        return NAMED_BYTES + NAME_COPIES * name.length();
    }

    private List<PendingTable> tables() {
        List<PendingTable> tables = new ArrayList<>();
        for (Group group : groups.values()) {
            tables.add(group.pending);
            group.consumers.values().forEach(consumer -> tables.add(consumer.pending));
        }
        return tables;
    }

    @Applies
    private void drop(Group group, GroupConsumer consumer) {
        clear(consumer.pending);
        group.consumers.remove(consumer.name);
        charge(-costOf(consumer.name));
    }

    @Applies
    private void put(PendingTable table, PendingEntry entry) {
        count(table, -1);
        table.put(entry);
        count(table, 1);
    }

    @Applies
    private @Nullable PendingEntry remove(PendingTable table, StreamId id) {
        count(table, -1);
        PendingEntry removed = table.remove(id);
        count(table, 1);
        return removed;
    }

    @Applies
    private void clear(PendingTable table) {
        count(table, -1);
        table.clear();
    }

    @Applies
    private void count(PendingTable table, long sign) {
        pendingCount += sign * table.size();
        pagedCount += sign * table.pagedCount();
        charge(sign * table.size() * PENDING_BYTES);
    }

    @Override
    public void rebuild(Consumer<Edit> edits) {
        super.rebuild(edits);
        edits.accept(new StreamEdits.MetadataSet(metadata));
        groups.forEach((name, group) -> group.rebuild(name, edits));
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
            long[] held = {0};
            group.consumers.forEach((name, consumer) -> consumer.pending.forEach(entry -> {
                held[0]++;
                Invariants.require(
                        entry.consumer().equals(name) && entry.equals(group.pending.get(entry.id())),
                        "a consumer's pending entry is its group's too",
                        subject);
            }));
            Invariants.require(
                    held[0] == group.pending.size(),
                    "each pending entry of a group is with exactly one of its consumers",
                    subject);
        }
    }
}
