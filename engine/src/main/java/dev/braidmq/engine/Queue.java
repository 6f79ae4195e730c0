package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mailbox whose messages each go to one consumer: a sequence and a cursor for each priority in use. */
sealed class Queue extends Mailbox permits Channel {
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
        if (settings.maxLength() == QueueSettings.NONE && settings.maxBytes() == QueueSettings.NONE) {
            return false;
        }
        long readyBytes = 0;
        for (Cursor cursor : cursors) {
            readyBytes += cursor.readyBytes();
        }
        return messageCount() + moreMessages > settings.maxLength() || readyBytes + moreBytes > settings.maxBytes();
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
            if (cursors.get(i).headMayDie() || cursors.get(i).firstRejected() >= 0) {
                return true;
            }
        }
        return settings.expiresMillis() != QueueSettings.NONE || exceedsLimits(0, 0);
    }

    private int positionOf(int lane) {
        int at = 0;
        while (at < cursors.size() && cursors.get(at).lane > lane) {
            at++;
        }
        return at;
    }
}
