package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mailbox whose messages each go to one consumer: a sequence and a cursor for each priority in use. */
sealed class Queue extends Mailbox permits Channel, DeletedQueue, UndeliverableStore {
    /** The lane of its pending dead letters, which has no cursor. See {@link DeadLettering}. */
    static final int DEAD_LETTER_LANE = (1 << LANE_BITS) - 2;

    /** A quorum queue has two lanes, and messages of this priority or more take the upper. */
    private static final int QUORUM_HIGH_PRIORITY = 5;

    /** Highest priority first. */
    final List<Cursor> cursors = new ArrayList<>(1);

    private final Index index;

    // Volatile.
    @Nullable
    QueueRetention retention;

    boolean rewinding;

    Queue(long id, Vhost vhost, String name, QueueSpec spec, Index index) {
        super(id, vhost, name, spec);
        this.index = index;
    }

    /** Returns a lane's cursor, making it if the lane is new. */
    Cursor cursor(int lane) {
        int at = positionOf(lane);
        if (at == cursors.size() || cursors.get(at).lane != lane) {
            cursors.add(at, new Cursor(this, lane, index.open(sequenceId(lane))));
        }
        return cursors.get(at);
    }

    /** Returns the cursor whose head is the next message to deliver. */
    @Nullable
    Cursor firstReady() {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).readyCount() > 0) {
                return cursors.get(i);
            }
        }
        return null;
    }

    /** Hears that a consumer has been given the head of one of its cursors. */
    void served(Cursor cursor) {}

    /** Whether the ready messages, with so many more of so many bytes, would pass a limit. */
    boolean exceedsLimits(long moreMessages, long moreBytes) {
        return exceedsLimits(moreMessages, moreBytes, true);
    }

    private boolean exceedsLimits(long moreMessages, long moreBytes, boolean withWaiting) {
        if (settings.maxLength() == QueueSettings.NONE && settings.maxBytes() == QueueSettings.NONE) {
            return false;
        }
        long readyBytes = 0;
        for (Cursor cursor : cursors) {
            readyBytes += cursor.readyBytes();
        }
        long count = messageCount();
        // Publishers are refused while dead letters wait, or those would pile up without a limit.
        Sequence waiting = withWaiting && settings.atLeastOnce() && refusesWhenFull() ? deadLetters() : null;
        if (waiting != null) {
            count += waiting.size();
            readyBytes += waiting.bodyBytes();
        }
        return count + moreMessages > settings.maxLength() || readyBytes + moreBytes > settings.maxBytes();
    }

    /**
     * Whether it turns away a message. Its waiting dead letters do not keep out one that comes back to it, since they may
     * be waiting for the very room that this one takes up.
     */
    boolean refuses(Envelope envelope, int bodyBytes) {
        return refusesWhenFull() && exceedsLimits(1, bodyBytes, !DeadLetters.hasDiedIn(envelope, name));
    }

    /** Whether it has to drop its head. */
    boolean isOverLimitToDrop() {
        return !refusesWhenFull() && exceedsLimits(0, 0);
    }

    /** Returns its pending dead letters, unless it has never had any. */
    @Nullable
    Sequence deadLetters() {
        return index.find(sequenceId(DEAD_LETTER_LANE));
    }

    Sequence openDeadLetters() {
        return index.open(sequenceId(DEAD_LETTER_LANE));
    }

    long pendingDeadLetterCount() {
        Sequence pending = deadLetters();
        return pending == null ? 0 : pending.size();
    }

    /** Returns when a message's time to live ends here, whether that is its own or the queue's. */
    long expiryOf(Entry entry) {
        long ttlMillis = settings.ttlMillis();
        return Math.min(
                entry.deadlineMillis() == 0 ? Chore.NO_ALARM : entry.deadlineMillis(),
                ttlMillis == QueueSettings.NONE ? Chore.NO_ALARM : QueueEntries.firstMillis(entry) + ttlMillis);
    }

    /** Whether it keeps any message that it has finished. */
    boolean retainsAny() {
        for (int i = 0; i < cursors.size(); i++) {
            if (!cursors.get(i).retained.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    boolean countsDeliveries() {
        return type == QueueType.QUORUM;
    }

    @Override
    int laneFor(Envelope envelope) {
        if (type == QueueType.QUORUM) {
            return envelope.priority() >= QUORUM_HIGH_PRIORITY ? 1 : 0;
        }
        return Math.min(envelope.priority(), settings.maxPriority());
    }

    @Override
    long endOffset(int lane) {
        int at = positionOf(lane);
        return at < cursors.size() && cursors.get(at).lane == lane
                ? cursors.get(at).sequence.endOffset()
                : 0;
    }

    @Override
    void append(int lane, long offset, Entry entry) {
        Cursor cursor = cursor(lane);
        cursor.append(offset, QueueEntries.notBefore(cursor.sequence.lastTimeMillis(), entry));
    }

    @Override
    List<Sequence> sequences() {
        return cursors.stream().map(cursor -> cursor.sequence).toList();
    }

    @Override
    long messageCount() {
        long count = 0;
        for (int i = 0; i < cursors.size(); i++) {
            count += cursors.get(i).readyCount();
        }
        return count;
    }

    @Override
    boolean needsHousekeeping() {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).headMayDie()) {
                return true;
            }
        }
        return settings.expiresMillis() != QueueSettings.NONE || isOverLimitToDrop();
    }

    private boolean refusesWhenFull() {
        return settings.overflow() != QueueSettings.Overflow.DROP_HEAD;
    }

    private int positionOf(int lane) {
        int at = 0;
        while (at < cursors.size() && cursors.get(at).lane > lane) {
            at++;
        }
        return at;
    }
}
