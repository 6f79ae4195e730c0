package dev.braidmq.engine;

import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue over a topic: its consumers share the topic's messages, of which it holds no copy. It has a cursor over each
 * partition, and one lane of its own for the messages that come back from being deferred. {@link QueueEntries} reads the tags
 * there.
 */
final class Channel extends Queue {
    static final int RETRY_LANE = (1 << LANE_BITS) - 1;

    final Topic topic;

    /** Whether it is the inlet of a {@link Link}. */
    final boolean isLinks;

    /** What its timers name it by. Emptying it takes a new id, which disowns the timers of the old. */
    long timerId;

    /** How many messages a limit on the topic removed before this channel had finished them. */
    long lostCount;

    private final List<SharedCursor> shared = new ArrayList<>();

    /** Where each partition stood when the channel was made. */
    private final List<Long> startOffsets = new ArrayList<>();

    /** The partition that is next to be served, if it has a message. */
    private int turn;

    private boolean servedRetryLast;

    /** It goes by what has been delivered, as its consumers finish in any order anyway. */
    final FenceCursor fences;

    Channel(long id, Topic topic, String name, boolean ephemeral, List<Long> startOffsets, Index index) {
        super(id, topic.vhost, name, new QueueSpec(!ephemeral, false, ephemeral, Map.of()), index);
        if (startOffsets.size() != topic.sequences().size()) {
            throw new IllegalArgumentException("a channel needs an offset for each partition of " + topic.describe());
        }
        this.topic = topic;
        this.isLinks = name.startsWith(Link.CHANNEL_PREFIX);
        this.timerId = id;
        this.fences = new FenceCursor(topic, lane -> shared.get(lane).head());
        startOffsets.forEach(this::addPartition);
    }

    /** Starts to follow the topic's next partition. */
    void addPartition(long startOffset) {
        SharedCursor cursor = new SharedCursor(this, shared.size(), startOffset);
        cursors.add(cursors.size() - shared.size(), cursor);
        shared.add(cursor);
        startOffsets.add(startOffset);
    }

    /** Passes over what a new partition was made with. */
    void startAt(int lane, long offset) {
        startOffsets.set(lane, offset);
        shared.get(lane).skip(OffsetSet.of(0, offset));
    }

    List<Long> startOffsets() {
        return List.copyOf(startOffsets);
    }

    SharedCursor sharedCursor(int lane) {
        return shared.get(lane);
    }

    /** Returns how many messages the topic has handed to it. */
    long receivedCount() {
        return shared.stream()
                .mapToLong(cursor -> cursor.endOffset() - startOffsets.get(cursor.lane))
                .sum();
    }

    @Override
    Cursor cursor(int lane) {
        if (lane >= shared.size() && lane != RETRY_LANE) {
            throw new IllegalArgumentException(describe() + " has no lane " + lane);
        }
        return lane == RETRY_LANE ? super.cursor(lane) : shared.get(lane);
    }

    /** The partitions take turns, and every other message is one that was deferred, so that none of them starves. */
    @Override
    @Nullable
    Cursor firstReady() {
        Cursor retries = cursors.get(0).lane == RETRY_LANE && cursors.get(0).readyCount() > 0 ? cursors.get(0) : null;
        if (retries != null && !servedRetryLast) {
            return retries;
        }
        for (int tried = 0; tried < shared.size(); tried++) {
            Cursor partition = shared.get((turn + tried) % shared.size());
            if (partition.readyCount() > 0
                    && (topic.fences.isEmpty() || partition.head() < fences.ceiling(partition.lane))) {
                return partition;
            }
        }
        return retries;
    }

    @Override
    void served(Cursor cursor) {
        servedRetryLast = cursor.lane == RETRY_LANE;
        turn = servedRetryLast ? turn : cursor.lane + 1;
    }

    @Override
    boolean retainsAny() {
        return false;
    }

    @Override
    boolean countsDeliveries() {
        return true;
    }

    @Override
    List<Sequence> sequences() {
        return cursors.get(0).lane == RETRY_LANE ? List.of(cursors.get(0).sequence) : List.of();
    }

    @Override
    Address address() {
        return new Address(Address.Kind.CHANNEL, topic.name, name, 0);
    }

    @Override
    String guardedName() {
        return topic.name;
    }

    @Override
    String describe() {
        return "channel '" + name + "' of " + topic.describe();
    }

    @Override
    void applyPolicy(@Nullable Policy policy) {
        // Policies govern the topic.
    }
}
