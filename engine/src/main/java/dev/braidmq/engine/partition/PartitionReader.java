package dev.braidmq.engine.partition;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.FenceCursor;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicDispatcher;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one partition from offsets that its user chooses. Keep it between reads, as it reads ahead. Volatile. */
public final class PartitionReader {
    private static final long BARRIER_CHECK_MILLIS = 500;
    private static final long ARRIVAL_MILLIS = 3000;

    /** Chooses from what a read passes. */
    public interface Taker {
        /** Whether a message whose routing key has this {@link String#hashCode} is worth reading. */
        boolean mayWant(int keyHash);

        /** Takes a message or passes it by, or returns false to end the read before it. */
        boolean offer(TopicMessage message);
    }

    /** What shows that a reader is done with the messages before a fence. See {@code Fences}. */
    public enum Progress {
        /** Its group's commits or, if the group has no offsets in the topic, as {@link #OWN_READS}. */
        COMMITS,
        /** Those commits or its own reads, in every partition. It handles messages in the order that it gets them. */
        READS,
        /** Likewise, but only in the partitions that it has used, as it may never want the others. At first, in all. */
        OWN_READS,
        /** It looks at single partitions, and is never held back. */
        NONE
    }

    private final GroupServices groups;
    private final TopicMessages messages;
    private final TopicRights topicRights;
    private final LastReads lastReads;
    private final TopicDispatcher dispatcher;
    private final Topic topic;
    private final int lane;
    private final String group;
    private final Sequence partition;
    private final SequenceReader reader;
    private final Runnable onArrival = this::wake;
    /** Nothing says when a limit removes what a reader waits behind. */
    private final Task recheck;

    private @Nullable Runnable waiter;
    private Progress progress = Progress.NONE;

    PartitionReader(
            Partitions.Services services,
            TopicRights topicRights,
            LastReads lastReads,
            Topic topic,
            int lane,
            String group) {
        this.groups = services.groups();
        this.messages = services.messages();
        this.topicRights = topicRights;
        this.lastReads = lastReads;
        this.topic = topic;
        this.lane = lane;
        this.group = group;
        this.partition = topic.requirePartition(lane);
        this.dispatcher = TopicDispatcher.of(groups.dispatchers(), topic);
        this.recheck = Task.of(services.scheduler(), task -> wake());
        this.reader = recheck.newReader(partition);
    }

    /** Whether its topic has been deleted, so that it is of no more use. */
    public boolean isStale() {
        return topic.isDeleted();
    }

    /** Returns the oldest offset that is kept, or the end. */
    public long startOffset() {
        return partition.nextKept(0);
    }

    public long endOffset() {
        return partition.endOffset();
    }

    /** Hears that its user is at an offset, and from now on keeps it behind the fences that it has not reached. */
    public void moveTo(long offset, Progress shownBy) {
        progress = shownBy;
        if (!topic.fences().isEmpty()) {
            long[] reads = lastReads.of(group, topic).offsets;
            long before = reads[lane];
            reads[lane] = offset;
            if (topic.fences().isBetween(lane, before, offset)) {
                dispatcher.wakeAllWaiting();
            }
        }
    }

    /** Returns how far its group may read now, which is short of the end around a widening or a spread. */
    public long readableOffset() {
        if (!groups.coordinator().isSpreading(topic)
                && topic.spreadCopies().isEmpty()
                && topic.fences().isEmpty()) {
            return endOffset();
        }
        ConsumerOffsets committed = groups.table().offsetsOf(group, topic);
        long ceiling = committed == null
                ? endOffset()
                : Math.min(endOffset(), groups.coordinator().ceiling(committed, lane));
        // A spread's copies are in order already, and a fence that was set while it ran would wait for what they bar.
        if (progress == Progress.NONE || (committed != null && committed.isBehindBarrier())) {
            return ceiling;
        }
        long[] reads = lastReads.of(group, topic).offsets;
        boolean mayJoinAny = isArriving();
        return Math.min(
                ceiling,
                new FenceCursor(topic, other -> doneTo(other, committed, reads[other], mayJoinAny)).ceiling(lane));
    }

    /** Whether its user has only just begun, so that first reads of other partitions may still be on their way. */
    public boolean isArriving() {
        return progress == Progress.OWN_READS
                && !topic.fences().isEmpty()
                && groups.clock().exactUptimeMillis() - lastReads.of(group, topic).sinceMillis < ARRIVAL_MILLIS;
    }

    /**
     * Offers a bounded run of messages, and returns the offset to go on from. If that is where it began, either this is
     * the end or the disk is being read, and {@link #await} says when to try again.
     */
    public long read(long from, Taker taker) throws IOException {
        topic.requireExists();
        topicRights.require(Right.READ, topic.name());
        if (!topic.isReadable()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, topic.vhost().describeTopic(topic.name()) + " is closed to readers");
        }
        ConsumerOffsets own = progress == Progress.COMMITS ? groups.table().offsetsOf(group, topic) : null;
        long offset = nextWanted(Math.max(from, floor()), own);
        long end = readableOffset();
        try {
            for (Slice slice = Slice.counted();
                    !slice.isOver() && offset < end && pass(offset, taker);
                    slice.spend(Slice.LOOK)) {
                offset = nextWanted(offset + 1, own);
            }
        } catch (IOException e) {
            // What came before the damage is still good. The next read starts at it, and fails.
            if (offset == from) {
                throw e;
            }
        }
        return offset;
    }

    /**
     * Runs a callback once, when a read may come out differently: a message has arrived or been loaded, a group has
     * been reset, or the topic is gone. It runs in the middle of a command, so it may only schedule work.
     */
    public void await(Runnable callback) {
        waiter = callback;
        dispatcher.await(lane, onArrival);
        if (readableOffset() < endOffset()) {
            recheck.wakeAfter(BARRIER_CHECK_MILLIS);
        }
    }

    public void stopWaiting() {
        if (waiter != null) {
            waiter = null;
            dispatcher.stopWaiting(lane, onArrival);
        }
    }

    private void wake() {
        Runnable callback = waiter;
        stopWaiting();
        if (callback != null) {
            callback.run();
        }
    }

    private boolean pass(long offset, Taker taker) throws IOException {
        Entry entry = reader.entry(offset);
        if (entry != null && entry.tag() != 0 && !taker.mayWant((int) entry.tag())) {
            return true;
        }
        TopicMessage message = entry == null ? null : messages.read(topic, lane, offset, reader);
        return message != null && taker.offer(message);
    }

    /** A group that used to read by POP is spared what it acknowledged then. */
    private long nextWanted(long from, @Nullable ConsumerOffsets own) {
        return own == null ? partition.nextKept(from) : own.nextUnacknowledged(lane, from);
    }

    private long floor() {
        return topic.spreadCopies().isEmpty()
                ? 0
                : ConsumerOffsets.floorFor(groups.table().offsetsOf(group, topic), topic, lane);
    }

    private long doneTo(int other, @Nullable ConsumerOffsets offsets, long readOffset, boolean mayJoinAny) {
        ConsumerOffsets.Commit commit = offsets == null ? null : offsets.commitIn(other);
        boolean onlyOwn = progress == Progress.OWN_READS || (progress == Progress.COMMITS && offsets == null);
        if (onlyOwn && commit == null && readOffset == ConsumerOffsets.NONE && !mayJoinAny) {
            return Long.MAX_VALUE;
        }
        long committed = offsets == null ? 0 : groups.commits().latest(offsets, other);
        boolean readsCount = (onlyOwn || progress == Progress.READS) && (commit == null || !commit.reset());
        return Math.max(
                ConsumerOffsets.floorFor(offsets, topic, other), Math.max(committed, readsCount ? readOffset : 0));
    }
}
