package dev.braidmq.engine.group;

import dev.braidmq.engine.group.leases.GroupLeases;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicFollower;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.paged.PagedMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far one group has come in one topic: its committed offset in each partition. */
@Durable
public final class ConsumerOffsets implements TopicFollower {
    public static final long NONE = -1;

    /** How much later than {@link #seenMillis} the group may in fact have been there. */
    static final long SEEN_GRAIN_MILLIS = 60_000;

    /**
     * The place in one partition.
     *
     * @param offset all below it is finished
     * @param reset set from a reset until a reader has moved to it. Until then a commit can only be from before the
     *     reset.
     */
    public record Commit(long offset, boolean reset) {}

    private static final int OWN_BYTES = 704;

    /** A commit, what is known of its reading, and its record in a checkpoint. */
    private static final int PARTITION_BYTES = 256;

    private final Group group;
    private final Topic topic;

    /** By partition. Only those with an offset are here. */
    private final Map<Integer, Commit> commits = new TreeMap<>();

    private long seenMillis;

    /** When the group first had an offset in the topic. */
    private long sinceMillis;

    /** How many messages a limit or a purge removed before the group had finished them. */
    private long lostCount;

    /** By partition, or empty. See {@link GroupChanges.BarrierSet}. */
    private List<Long> barrier = List.of();

    private @Nullable GroupLeases leases;

    /** What the ledger has for it. */
    private long countedBytes;

    ConsumerOffsets(Group group, Topic topic, long sinceMillis) {
        this.sinceMillis = sinceMillis;
        this.group = group;
        this.topic = topic;
    }

    /** Returns the offsets of each group that reads a topic. */
    public static List<ConsumerOffsets> allIn(Topic topic) {
        return topic.followers().stream()
                .filter(ConsumerOffsets.class::isInstance)
                .map(ConsumerOffsets.class::cast)
                .toList();
    }
    /**
     * Returns the first offset of a partition that is meant for a reader, which may have no offsets. A spread's copies
     * are for its group alone, and only until that has finished them.
     */
    public static long floorFor(@Nullable ConsumerOffsets reader, Topic topic, int lane) {
        boolean getsCopies = reader != null
                && reader.isBehindBarrier()
                && topic.spreadCopies().areFor(lane, reader.group.name());
        return getsCopies ? 0 : topic.spreadCopies().end(lane);
    }

    /** Returns the memory that a group's offsets take once it has one in every partition. */
    public static long priceOf(int partitions) {
        return OWN_BYTES + (long) partitions * PARTITION_BYTES;
    }

    @Override
    public long partitionBytes() {
        return PARTITION_BYTES + (leases == null ? 0L : GroupLeases.PARTITION_BYTES);
    }

    public long memoryBytes() {
        return priceOf(topic.partitionCount()) + (leases == null ? 0 : GroupLeases.priceOf(topic.partitionCount()));
    }

    public Group group() {
        return group;
    }

    public Topic topic() {
        return topic;
    }

    public long seenMillis() {
        return seenMillis;
    }

    /** Whether {@link #seenMillis} is near enough to a time to stand for it. The clock may have been set back since. */
    boolean wasSeenAbout(long nowMillis) {
        return Math.abs(nowMillis - seenMillis) < SEEN_GRAIN_MILLIS / 2;
    }

    public long sinceMillis() {
        return sinceMillis;
    }

    public long lostCount() {
        return lostCount;
    }

    public List<Long> barrier() {
        return barrier;
    }
    /** Whether its group and its topic are both still there. */
    public boolean exists() {
        return equals(group.offsetsIn(topic));
    }

    public @Nullable Commit commitIn(int lane) {
        return commits.get(lane);
    }
    /** Returns its commits by partition. */
    public Map<Integer, Commit> commits() {
        return Collections.unmodifiableMap(commits);
    }
    /** Without an offset in a partition, the group needs all of it. */
    @Override
    public long finishedTo(int lane) {
        Commit commit = commits.get(lane);
        return Math.max(floorFor(this, topic, lane), commit == null ? 0 : commit.offset);
    }

    /** Returns what it has taken beyond its offsets, unless it has never read by POP. */
    public @Nullable GroupLeases leases() {
        return leases;
    }

    public GroupLeases requireLeases() {
        return Objects.requireNonNull(leases, "the group has never read by POP");
    }

    public @Nullable PartitionLeases leasesIn(int lane) {
        return leases == null ? null : leases.in(lane);
    }

    /** Whether the group has last been read, or told to read, by POP. */
    public boolean isPopped() {
        return leases != null && leases.head().isPopped();
    }

    /** Returns the first kept offset at or after one that POP has not acknowledged, which may be the end. */
    public long nextUnacknowledged(int lane, long from) {
        PartitionLeases taken = leasesIn(lane);
        return taken == null ? topic.partition(lane).nextKept(from) : taken.nextUnacknowledged(from);
    }

    /** Returns how many kept messages of a partition the group has not finished. */
    public long lagIn(int lane) {
        PartitionLeases taken = leasesIn(lane);
        long beyond = topic.endOffset(lane) - topic.partition(lane).nextKept(finishedTo(lane));
        return Math.max(0, beyond - (taken == null ? 0 : taken.acknowledgedCount()));
    }

    public long invisibleCount(int lane, long nowMillis) {
        PartitionLeases taken = leasesIn(lane);
        return taken == null ? 0 : taken.invisibleCount(nowMillis);
    }

    public boolean isBehindBarrier() {
        return !barrier.isEmpty();
    }

    @Applies
    @Override
    public void startAt(int lane, long offset) {
        commits.put(lane, new Commit(offset, false));
        recount();
    }

    @Applies
    @Override
    public void trimmed(int lane, OffsetSet offsets) {
        OffsetSet unfinished = offsets.copy();
        unfinished.removeAll(OffsetSet.of(0, finishedTo(lane)));
        PartitionLeases taken = leasesIn(lane);
        if (taken != null) {
            unfinished.removeAll(taken.copyOfAcknowledged());
            requireLeases().forget(lane, offsets);
            passAcknowledged(lane);
        }
        lostCount += unfinished.size();
        liftBarrierIfReached();
    }

    @Applies
    @Override
    public void topicDeleted() {
        group.forget(topic);
    }

    @Applies
    void delete() {
        topic.removeFollower(this);
        group.forget(topic);
    }
    /** The end is short of the offset only when salvaging a log that has lost messages. */
    @Applies
    void commit(int lane, long offset, boolean reset) {
        Commit commit = new Commit(Math.max(0, Math.min(offset, topic.endOffset(lane))), reset);
        Commit former = commits.put(lane, commit);
        if (leases != null) {
            leases.forget(lane, OffsetSet.of(0, reset ? topic.endOffset(lane) : commit.offset));
            if (reset || (former != null && commit.offset < former.offset)) {
                leases.wentBack();
            }
        }
        liftBarrierIfReached();
    }

    @Applies
    void openLeases(PagedMap map, GroupLeases.Head head) {
        if (leases == null) {
            leases = new GroupLeases(topic, map, head);
        }
        leases.setHead(head);
        recount();
    }

    @Applies
    void lease(int lane, OffsetSet offsets, PopLease lease) {
        requireLeases().lease(lane, offsets, lease);
    }

    @Applies
    void acknowledge(int lane, OffsetSet offsets) {
        requireLeases().open(lane).acknowledge(offsets);
        passAcknowledged(lane);
        liftBarrierIfReached();
    }

    @Applies
    void dropLeases() {
        if (leases != null) {
            leases.clear();
        }
    }

    /** Moves the committed offset to the first message that is not finished. */
    @Applies
    private void passAcknowledged(int lane) {
        Commit commit = commits.get(lane);
        long first = Math.min(topic.endOffset(lane), nextUnacknowledged(lane, finishedTo(lane)));
        if (commit == null || first > commit.offset) {
            commits.put(lane, new Commit(first, commit != null && commit.reset));
        }
        requireLeases().forget(lane, OffsetSet.of(0, first));
    }

    @Applies
    void recount() {
        long bytes = exists() ? memoryBytes() : 0;
        group.vhost().ledger().add(MemoryLedger.Kind.GROUPS, bytes - countedBytes);
        countedBytes = bytes;
    }

    @Applies
    void seen(long millis) {
        seenMillis = millis;
    }

    @Applies
    void restore(long firstMillis, long lost) {
        sinceMillis = firstMillis;
        lostCount = lost;
    }

    @Applies
    void setBarrier(List<Long> offsets) {
        barrier = offsets;
        liftBarrierIfReached();
    }

    /** What a limit has removed counts as reached. */
    @Applies
    private void liftBarrierIfReached() {
        for (int lane = 0; lane < barrier.size(); lane++) {
            Commit commit = commits.get(lane);
            if (topic.partition(lane).nextKept(commit == null ? 0 : commit.offset) < barrier.get(lane)) {
                return;
            }
        }
        barrier = List.of();
    }
}
