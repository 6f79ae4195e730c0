package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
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

    /** What shows that a reader is done with the messages before a fence. See {@link Fences}. */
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

    private final Session session;
    private final Core core;
    private final Topic topic;
    private final int lane;
    private final String group;
    private final Sequence partition;
    private final SequenceReader reader;
    private @Nullable Runnable waiter;
    private Progress progress = Progress.NONE;

    /** Nothing says when a limit removes what a reader waits behind. */
    private final Chore recheck = new Chore() {
        @Override
        void run() {
            wake();
        }
    };

    PartitionReader(Session session, Topic topic, int lane, String group) {
        this.group = group;
        this.session = session;
        this.core = session.core;
        this.topic = topic;
        this.lane = lane;
        this.partition = topic.requirePartition(lane);
        this.reader = core.store.reader(partition, this::wake);
    }

    /** Whether its topic has been deleted, so that it is of no more use. */
    public boolean isStale() {
        return topic.deleted;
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
        if (!topic.fences.isEmpty()) {
            long[] reads = session.offsets().readsOf(group, topic).offsets;
            long before = reads[lane];
            reads[lane] = offset;
            if (topic.fences.isBetween(lane, before, offset)) {
                topic.feed(core).wakeAllWaiting();
            }
        }
    }

    /** Returns how far its group may read now, which is short of the end around a widening or a spread. */
    public long readableOffset() {
        if (topic.spreading == null && topic.reserves.isEmpty() && topic.fences.isEmpty()) {
            return endOffset();
        }
        Position position = topic.positions.get(topic.vhost.groups.get(group));
        long ceiling = position == null ? endOffset() : Math.min(endOffset(), position.ceiling(lane));
        // A spread's copies are in order already, and a fence that was set while it ran would wait for what they bar.
        if (progress == Progress.NONE || (position != null && position.isBehindBarrier())) {
            return ceiling;
        }
        long[] reads = session.offsets().readsOf(group, topic).offsets;
        boolean mayJoinAny = isArriving();
        return Math.min(
                ceiling,
                new FenceCursor(topic, other -> doneTo(other, position, reads[other], mayJoinAny)).ceiling(lane));
    }

    /** Whether its user has only just begun, so that first reads of other partitions may still be on their way. */
    public boolean isArriving() {
        return progress == Progress.OWN_READS
                && !topic.fences.isEmpty()
                && Math.abs(core.environment.clock().millis()
                                - session.offsets().readsOf(group, topic).sinceMillis)
                        < ARRIVAL_MILLIS;
    }

    /**
     * Offers a bounded run of messages, and returns the offset to go on from. If that is where it began, either this is
     * the end or the disk is being read, and {@link #await} says when to try again.
     */
    public long read(long from, Taker taker) throws IOException {
        topic.requireExists();
        session.rights.require(Right.READ, topic.name);
        if (!topic.readable) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, topic.vhost.describeTopic(topic.name) + " is closed to readers");
        }
        long offset = partition.nextKept(Math.max(from, topic.floorFor(lane, group)));
        long end = readableOffset();
        try {
            for (int steps = 0; steps < Chore.ENTRY_SLICE && offset < end && pass(offset, taker); steps++) {
                offset = partition.nextKept(offset + 1);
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
        topic.feed(core).waiting(lane).add(this);
        if (readableOffset() < endOffset()) {
            core.agenda.wakeAt(recheck, core.nowMillis + BARRIER_CHECK_MILLIS);
        }
    }

    public void stopWaiting() {
        if (waiter != null) {
            waiter = null;
            topic.feed(core).waiting(lane).remove(this);
        }
    }

    void wake() {
        Runnable callback = waiter;
        stopWaiting();
        if (callback != null) {
            callback.run();
        }
    }

    private long doneTo(int other, @Nullable Position position, long readOffset, boolean mayJoinAny) {
        Position.Mark mark = position == null ? null : position.marks.get(other);
        boolean onlyOwn = progress == Progress.OWN_READS || (progress == Progress.COMMITS && position == null);
        if (onlyOwn && mark == null && readOffset == Position.NONE && !mayJoinAny) {
            return Long.MAX_VALUE;
        }
        long committed = mark == null ? 0 : Math.max(mark.offset, mark.proposed);
        boolean readsCount = (onlyOwn || progress == Progress.READS) && (mark == null || !mark.reset);
        return Math.max(topic.floorFor(other, group), Math.max(committed, readsCount ? readOffset : 0));
    }

    private boolean pass(long offset, Taker taker) throws IOException {
        Entry entry = reader.entry(offset);
        if (entry != null && entry.tag() != 0 && !taker.mayWant((int) entry.tag())) {
            return true;
        }
        TopicMessage message = entry == null ? null : TopicMessage.read(core, topic, lane, offset, reader);
        return message != null && taker.offer(message);
    }
}
