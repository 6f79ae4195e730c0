package dev.braidmq.engine.topic;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A mailbox that keeps its messages for a time or up to a size, whoever has read them: a sequence for each partition.
 * What it keeps beside them has a class each, and {@link TopicRetention} says when messages go.
 */
@Durable
public final class Topic extends Mailbox {
    /** The lane of its prepared messages. Those of its {@link KeyIndex} follow. */
    public static final int PREPARED_LANE = KeyIndex.FIRST_LANE - 1;

    /** Set in an entry's tag beside the hash of the routing key, so that the tag is not 0. */
    private static final long HASHED = 1L << Integer.SIZE;

    /** Itself, its parts, its counters and its dispatcher, and its records in a checkpoint. */
    private static final int OWN_BYTES = 1920;

    /** A sequence, its locator and its reader. */
    private static final int PARTITION_BYTES = 704;

    private static final int KEY_BUCKET_BYTES = 160;

    private final List<Sequence> partitions = new ArrayList<>(1);
    private final Channels channels = new Channels(this);
    private final Fences fences = new Fences(this);
    private final KeyIndex keys = new KeyIndex(this);
    private final SpreadCopies spreadCopies = new SpreadCopies(this);
    private final Set<TopicFollower> followers = new LinkedHashSet<>();
    private boolean madeOnFirstUse;

    /** Whether that use was by partition and offset, so that it waits for no channel. */
    private boolean madeForGroups;

    private StreamRole role;
    private boolean readable = true;
    private boolean writable = true;

    /** The settings that a protocol keeps on it, and that mean nothing to the engine. */
    private Map<String, Value> attributes = Map.of();

    Topic(long id, Vhost vhost, String name, QueueSpec spec, boolean madeOnFirstUse, int partitionCount, Index index) {
        super(id, vhost, name, spec, index);
        this.madeOnFirstUse = madeOnFirstUse;
        this.role = madeOnFirstUse ? StreamRole.SHARED : StreamRole.DECLARED;
        reshape(TopicShape.open(partitionCount), false);
    }

    public static @Nullable Topic in(Vhost vhost, String name) {
        return (Topic) vhost.find(Address.Kind.TOPIC, name);
    }

    public static List<Topic> allIn(Vhost vhost) {
        return vhost.all(Address.Kind.TOPIC, Topic.class);
    }
    /** Returns a topic that a client has named, or refuses. */
    public static Topic require(Vhost vhost, String name) {
        Topic topic = in(vhost, name);
        if (topic == null) {
            throw Refusal.notFound("no " + vhost.describeTopic(name));
        }
        return topic;
    }

    /** Returns the memory that a new topic takes. One for groups is sure to get keys, so its price includes their index. */
    public static long priceOf(String name, QueueSpec spec, int partitions, boolean forGroups) {
        return OWN_BYTES
                + Sizes.of(name)
                + spec.memoryBytes()
                + (long) partitions * PARTITION_BYTES
                + (forGroups ? KeyIndex.BUCKETS * KEY_BUCKET_BYTES : 0);
    }

    @Override
    public long memoryBytes() {
        return priceOf(name(), spec(), partitions.size(), madeForGroups)
                + Sizes.of(attributes)
                + fences.memoryBytes()
                + (madeForGroups ? 0 : (long) keys.buckets().size() * KEY_BUCKET_BYTES);
    }

    @Override
    public Collection<Channel> governed() {
        return channels.all();
    }

    /** Returns the memory that it, its channels and its followers would take more with so many partitions. */
    public long priceOfWidening(int count) {
        long eachBytes = PARTITION_BYTES
                + (long) channels.all().size() * Channel.PARTITION_BYTES
                + followers.stream().mapToLong(TopicFollower::partitionBytes).sum();
        return count <= partitions.size() ? 0 : (count - partitions.size()) * eachBytes + Fences.priceOf(count);
    }

    public Channels channels() {
        return channels;
    }

    public Fences fences() {
        return fences;
    }

    public KeyIndex keys() {
        return keys;
    }

    public SpreadCopies spreadCopies() {
        return spreadCopies;
    }

    public boolean isMadeForGroups() {
        return madeForGroups;
    }

    public boolean isReadable() {
        return readable;
    }

    public boolean isWritable() {
        return writable;
    }

    public Map<String, Value> attributes() {
        return attributes;
    }

    public Set<TopicFollower> followers() {
        return Collections.unmodifiableSet(followers);
    }

    public int partitionCount() {
        return partitions.size();
    }

    public TopicShape shape() {
        return new TopicShape(partitions.size(), readable, writable);
    }

    public void requireExists() {
        if (isDeleted()) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + vhost().describeTopic(name()));
        }
    }

    /** Returns a partition that a client has named. */
    public Sequence requirePartition(int lane) {
        if (lane < 0 || lane >= partitions.size()) {
            throw Refusal.precondition(vhost().describeTopic(name()) + " has partitions 0 to " + (partitions.size() - 1)
                    + ", not " + lane);
        }
        return partitions.get(lane);
    }

    public Sequence partition(int lane) {
        if (lane >= partitions.size()) {
            throw new IllegalArgumentException(describe() + " has no partition " + lane);
        }
        return partitions.get(lane);
    }

    public boolean keeps(int lane, long offset) {
        return offset >= 0 && offset < endOffset(lane) && partition(lane).nextKept(offset) == offset;
    }

    /** Returns its prepared messages, unless it has never had any. */
    public @Nullable Sequence prepared() {
        return index().find(sequenceId(PREPARED_LANE));
    }

    public long preparedCount() {
        Sequence prepared = prepared();
        return prepared == null ? 0 : prepared.size();
    }

    @Override
    public Address.Kind kind() {
        return Address.Kind.TOPIC;
    }

    @Override
    public StreamRole role() {
        return role;
    }

    @Override
    public boolean isMadeOnFirstUse() {
        return madeOnFirstUse;
    }

    /** Messages of one routing key share a partition, and so stay in order. */
    @Override
    public int laneFor(Envelope envelope) {
        return partitions.size() == 1 ? 0 : Math.floorMod(KeyHash.of(envelope.routingKey()), partitions.size());
    }

    @Override
    public long endOffset(int lane) {
        return partition(lane).endOffset();
    }

    @Override
    public List<Sequence> sequences() {
        return partitions;
    }

    @Override
    public long messageCount() {
        return partitions.stream().mapToLong(Sequence::size).sum();
    }

    @Override
    public boolean needsHousekeeping() {
        return messageCount() > 0 || preparedCount() > 0 || !keys.isEmpty();
    }

    /** The tag lets a filter pass over a message without reading it. */
    @Override
    protected Entry entryFor(Entry logged, Envelope envelope, long nowMillis) {
        return logged.moved(
                nowMillis,
                0,
                HASHED | Integer.toUnsignedLong(envelope.routingKey().hashCode()));
    }

    @Override
    protected @Nullable Change indexKeys(int lane, long offset, long nowMillis, Envelope envelope, Dialects dialects) {
        List<String> found = dialects.of(envelope).keys(envelope);
        return found.isEmpty()
                ? null
                : new LookupChanges.Keyed(this, lane, offset, nowMillis, KeyIndex.hashesOf(found));
    }
    /** Returns a partition, or the prepared messages. */
    @Applies
    public Sequence openLane(int lane) {
        return lane == PREPARED_LANE ? index().open(sequenceId(lane)) : partition(lane);
    }

    @Applies
    public void addFollower(TopicFollower follower) {
        followers.add(follower);
    }

    @Applies
    public void removeFollower(TopicFollower follower) {
        followers.remove(follower);
    }
    /** Says how far the commands on queues reach it. */
    @Applies
    public void setRole(StreamRole value) {
        role = value;
    }

    @Applies
    void keepAsStream() {
        madeOnFirstUse = false;
    }

    @Applies
    void setAttributes(Map<String, Value> value) {
        attributes = value;
        recount();
    }
    /** Every channel and follower gets all of a new partition. */
    @Applies
    void reshape(TopicShape shape, boolean forGroups) {
        readable = shape.readable();
        writable = shape.writable();
        madeForGroups = forGroups;
        while (partitions.size() < shape.partitions()) {
            partitions.add(index().open(sequenceId(partitions.size())));
            channels.addPartition();
            for (TopicFollower follower : followers) {
                follower.startAt(partitions.size() - 1, 0);
            }
        }
        recount();
    }
    /** Removes messages, and lets each channel and follower count those that it had not finished. */
    @Applies
    void trim(int lane, OffsetSet offsets, long bodyBytes) {
        partition(lane).release(offsets, bodyBytes);
        channels.trimmed(lane, offsets);
        for (TopicFollower follower : followers) {
            follower.trimmed(lane, offsets);
        }
    }

    @Applies
    @Override
    protected void append(int lane, long offset, Entry entry) {
        partition(lane).append(offset, entry.moved(entry.timeMillis(), 0, entry.tag()));
    }

    @Applies
    @Override
    protected void setPaused(boolean value) {
        channels.stopAt(channels.handedTo());
        super.setPaused(value);
    }

    @Applies
    @Override
    protected void dropContents(@Nullable Destination successor, Collection<Destination> alsoDeleted) {
        super.dropContents(successor, alsoDeleted);
        alsoDeleted.addAll(channels.all());
        spreadCopies.dropStaged();
        index().delete(openLane(PREPARED_LANE));
        keys.buckets().forEach(index()::delete);
        for (TopicFollower follower : followers) {
            follower.topicDeleted();
        }
        followers.clear();
    }
}
