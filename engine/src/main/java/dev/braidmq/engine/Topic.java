package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.KeyHash;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A mailbox that keeps its messages for a time or up to a size, whoever has read them: a sequence for each partition.
 *
 * <p>It hands each message to its channels as it arrives. While it is paused or has none, messages wait from where
 * that stopped, and a new channel starts there too. Groups read it by offset, and only hold back its retention.
 */
final class Topic extends Mailbox {
    /** The lane of its {@link PreparedMessages}. Those of its {@link KeyIndex} follow. */
    static final int PREPARED_LANE = KeyIndex.FIRST_LANE - 1;

    private static final long GROUPS_RETENTION_MILLIS = Duration.ofDays(3).toMillis();
    private static final long FIRST_USE_RETENTION_MILLIS = Duration.ofHours(1).toMillis();

    /** The start of a partition, which a {@link Spread} filled for one group alone. */
    record Reserve(String group, long endOffset) {}

    /** Whether it was made by being used, as NSQ's topics are, and has not been declared as a stream since. */
    boolean madeOnFirstUse;

    /** Whether that use was by partition and offset, so that it waits for no channel. */
    boolean madeForGroups;

    StreamRole role;

    boolean readable = true;
    boolean writable = true;

    /** See {@link AttributeChanges}. */
    Map<String, Value> attributes = Map.of();

    final Map<String, Channel> channels = new TreeMap<>();
    final Map<Group, Position> positions = new LinkedHashMap<>();
    final KeyIndex keys;
    final Fences fences;

    /** By partition. */
    final Map<Integer, Reserve> reserves = new TreeMap<>();

    /** Whose backlog is being spread. Volatile. */
    @Nullable
    Position spreading;

    /** Those that are not the inlets of links. */
    private int clientChannelCount;

    private final Index index;
    private final List<Sequence> partitions = new ArrayList<>(1);
    private long[] stoppedAt = {};

    Topic(long id, Vhost vhost, String name, QueueSpec spec, boolean madeOnFirstUse, Index index) {
        super(id, vhost, name, spec);
        this.madeOnFirstUse = madeOnFirstUse;
        this.role = madeOnFirstUse ? StreamRole.SHARED : StreamRole.DECLARED;
        this.index = index;
        this.keys = new KeyIndex(this, index);
        this.fences = new Fences(this);
        reshape(TopicShape.open(settings.partitions()));
    }

    TopicFeed feed(Core core) {
        return (TopicFeed) core.feedOf(this);
    }

    int partitionCount() {
        return partitions.size();
    }

    TopicShape shape() {
        return new TopicShape(partitions.size(), readable, writable);
    }

    /** Every channel and group gets all of a new partition. */
    void reshape(TopicShape shape) {
        readable = shape.readable();
        writable = shape.writable();
        stoppedAt = Arrays.copyOf(stoppedAt, Math.max(stoppedAt.length, shape.partitions()));
        while (partitions.size() < shape.partitions()) {
            partitions.add(index.open(sequenceId(partitions.size())));
            channels.values().forEach(channel -> channel.addPartition(0));
            positions.values().forEach(position -> position.marks.put(partitions.size() - 1, new Position.Mark()));
        }
    }

    /**
     * Returns the first offset of a partition that is meant for a group or, given none, for any other reader. A spread's
     * copies are its group's only until that has finished them.
     */
    long floorFor(int lane, @Nullable String group) {
        Reserve reserve = reserves.isEmpty() ? null : reserves.get(lane);
        if (reserve == null) {
            return 0;
        }
        Position owner = reserve.group.equals(group) ? positions.get(vhost.groups.get(group)) : null;
        return owner != null && owner.isBehindBarrier() ? 0 : reserve.endOffset;
    }

    /** Returns the offset below which a partition holds a spread's copies, whichever group they are for. */
    long copiesEnd(int lane) {
        Reserve reserve = reserves.get(lane);
        return reserve == null ? 0 : reserve.endOffset;
    }

    void requireNotSpreading() {
        if (spreading != null) {
            throw new Refusal(
                    Refusal.Kind.LOCKED, vhost.describeTopic(name) + " is being spread; try again when that is done");
        }
    }

    long stagedEndOffset(int lane) {
        Sequence staged = index.find(sequenceId(lane));
        return staged == null ? 0 : staged.endOffset();
    }

    /** Staged lanes follow the partitions without a gap, which is how they are found again. */
    void stage(int lane, long offset, Entry entry) {
        if (lane < partitions.size() || lane >= TopicShape.MAX_PARTITIONS) {
            throw new IllegalArgumentException(describe() + " cannot stage lane " + lane);
        }
        for (int before = lane; before >= partitions.size() && index.find(sequenceId(before)) == null; before--) {
            index.open(sequenceId(before));
        }
        index.open(sequenceId(lane)).append(offset, entry);
    }

    void dropStaged() {
        for (int lane = partitions.size(); index.find(sequenceId(lane)) != null; lane++) {
            index.delete(index.open(sequenceId(lane)));
        }
    }

    void adoptStaged(String group, int partitionCount) {
        int firstNew = partitions.size();
        reshape(new TopicShape(partitionCount, readable, writable));
        for (int lane = firstNew; lane < partitions.size(); lane++) {
            long end = endOffset(lane);
            reserves.put(lane, new Reserve(group, end));
            stoppedAt[lane] = end;
            for (Channel channel : channels.values()) {
                channel.startAt(lane, end);
            }
            for (Position position : positions.values()) {
                Objects.requireNonNull(position.marks.get(lane)).offset = end;
            }
        }
    }

    void requireExists() {
        if (deleted) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + vhost.describeTopic(name));
        }
    }

    /** Returns a partition that a client has named. */
    Sequence requirePartition(int lane) {
        if (lane < 0 || lane >= partitions.size()) {
            throw Refusal.precondition(
                    vhost.describeTopic(name) + " has partitions 0 to " + (partitions.size() - 1) + ", not " + lane);
        }
        return partitions.get(lane);
    }

    /** Returns a partition, or the prepared messages. */
    Sequence sequence(int lane) {
        return lane == PREPARED_LANE ? index.open(sequenceId(lane)) : partition(lane);
    }

    long preparedCount() {
        Sequence prepared = index.find(sequenceId(PREPARED_LANE));
        return prepared == null ? 0 : prepared.size();
    }

    boolean keeps(int lane, long offset) {
        return offset >= 0 && offset < endOffset(lane) && partition(lane).nextKept(offset) == offset;
    }

    /** Takes with it, as it is deleted, all that it keeps beside its partitions. */
    void forget(Locators locators) {
        Sequence prepared = sequence(PREPARED_LANE);
        dropStaged();
        partitions.forEach(locators::remove);
        locators.remove(prepared);
        index.delete(prepared);
        keys.buckets().forEach(index::delete);
        positions.keySet().forEach(group -> group.positions.remove(this));
        positions.clear();
    }

    Sequence partition(int lane) {
        if (lane >= partitions.size()) {
            throw new IllegalArgumentException(describe() + " has no partition " + lane);
        }
        return partitions.get(lane);
    }

    /** Returns the offset below which a partition's messages have been handed to channels. */
    long handedTo(int lane) {
        return paused || clientChannelCount == 0
                ? stoppedAt[lane]
                : partition(lane).endOffset();
    }

    List<Long> handedTo() {
        return IntStream.range(0, stoppedAt.length).mapToObj(this::handedTo).toList();
    }

    /** Returns how many messages wait to be handed to channels. */
    long waitingCount() {
        return IntStream.range(0, stoppedAt.length)
                .mapToLong(lane -> endOffset(lane) - handedTo(lane))
                .sum();
    }

    /** Returns by how much its partitions together are over the size limit, which is negative if there is room. */
    long excessBytes() {
        long excess = -settings.maxBytes();
        for (int lane = 0; settings.maxBytes() != QueueSettings.NONE && lane < partitions.size(); lane++) {
            excess += partitions.get(lane).bodyBytes();
        }
        return excess;
    }

    /** Returns the age at which a message may go, or {@link QueueSettings#NONE}. A stream has only the limits that it is given. */
    long maxAgeMillis() {
        if (settings.maxAgeMillis() != QueueSettings.NONE || !madeOnFirstUse) {
            return settings.maxAgeMillis();
        }
        return madeForGroups ? GROUPS_RETENTION_MILLIS : FIRST_USE_RETENTION_MILLIS;
    }

    /** Returns when a message that arrived at a time is old enough to go, which may be never. */
    long expiryOf(long arrivalMillis) {
        long ageMillis = maxAgeMillis();
        return ageMillis == QueueSettings.NONE ? Chore.NO_ALARM : arrivalMillis + ageMillis;
    }

    /** Whether age spares what channels and groups have yet to finish. An age that was asked for spares nothing. */
    boolean keepsUnfinished() {
        return settings.maxAgeMillis() == QueueSettings.NONE
                && (waitsForChannels() || !channels.isEmpty() || !positions.isEmpty());
    }

    /** Returns the first kept offset, at or after one, that every channel has finished; or the end. */
    long nextFinished(int lane, long from) {
        Sequence partition = partition(lane);
        long offset = from;
        for (long before = -1; offset != before; ) {
            before = offset;
            offset = partition.nextKept(offset);
            for (Channel channel : channels.values()) {
                offset = channel.sharedCursor(lane).nextSettled(offset);
            }
            if (offset >= (waitsForChannels() ? handedTo(lane) : partition.endOffset())) {
                return partition.endOffset();
            }
        }
        return offset;
    }

    /**
     * Whether it keeps what no channel has been handed. One made for channels does until it has a reader of any kind, and
     * so do a group's retries and dead letters.
     */
    private boolean waitsForChannels() {
        boolean awaitsReader = madeOnFirstUse && (!madeForGroups || Group.ownerOf(name) != null);
        return clientChannelCount > 0 || (awaitsReader && positions.isEmpty() && channels.isEmpty());
    }

    void addChannel(Channel channel) {
        stopAt(handedTo());
        channels.put(channel.name, channel);
        clientChannelCount += channel.isLinks ? 0 : 1;
    }

    void removeChannel(Channel channel) {
        stopAt(handedTo());
        channels.remove(channel.name);
        clientChannelCount -= channel.isLinks ? 0 : 1;
    }

    @Override
    void setPaused(boolean value) {
        stopAt(handedTo());
        super.setPaused(value);
    }

    void stopAt(List<Long> offsets) {
        for (int lane = 0; lane < Math.min(stoppedAt.length, offsets.size()); lane++) {
            stoppedAt[lane] = offsets.get(lane);
        }
    }

    /** Keeps from every channel, present or future, the messages that wait to be handed over. */
    void skipWaiting() {
        for (int lane = 0; lane < stoppedAt.length; lane++) {
            OffsetSet waiting = OffsetSet.of(handedTo(lane), endOffset(lane));
            for (Channel channel : channels.values()) {
                if (!channel.isLinks) {
                    channel.sharedCursor(lane).skip(waiting);
                }
            }
            stoppedAt[lane] = endOffset(lane);
        }
    }

    /** Removes messages, and counts for each channel and group those that it had not finished. */
    void trim(int lane, OffsetSet offsets, long bodyBytes) {
        Sequence partition = partition(lane);
        partition.release(offsets, bodyBytes);
        stoppedAt[lane] = Math.max(stoppedAt[lane], partition.nextKept(0));
        for (Channel channel : channels.values()) {
            channel.lostCount += channel.sharedCursor(lane).skip(offsets);
        }
        for (Position position : positions.values()) {
            position.lostCount += position.countUnfinished(lane, offsets);
            position.liftBarrierIfReached();
        }
    }

    /** Messages of one routing key share a partition, and so stay in order. */
    @Override
    int laneFor(Envelope envelope) {
        return partitions.size() == 1 ? 0 : Math.floorMod(KeyHash.of(envelope.routingKey()), partitions.size());
    }

    @Override
    long endOffset(int lane) {
        return partition(lane).endOffset();
    }

    @Override
    void append(int lane, long offset, Entry entry) {
        partition(lane).append(offset, entry.moved(entry.timeMillis(), 0, entry.tag()));
    }

    @Override
    List<Sequence> sequences() {
        return partitions;
    }

    @Override
    long messageCount() {
        return partitions.stream().mapToLong(Sequence::size).sum();
    }

    @Override
    boolean needsHousekeeping() {
        return messageCount() > 0 || preparedCount() > 0 || !keys.isEmpty();
    }
}
