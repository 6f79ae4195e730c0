package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.store.index.Entry;
import java.util.HashMap;
import java.util.Map;

/**
 * The messages of a queue whose times of arrival lie in the future, because the wall clock has been set back. They had
 * arrived by the time that this was noticed, so their time to live counts from then. Only a head can expire, and they would
 * otherwise hold up all that came after them for the length of the step. Volatile.
 */
final class FutureArrivals {
    /** A lane ended at an offset, with an entry of the last time, when the clock showed an earlier one. */
    private record Noticed(long endOffset, long lastMillis, long atMillis) {}

    private final Map<Cursor, Noticed> byLane = new HashMap<>();

    /** Hears that a lane's last time is in the future. It stays the same until the clock has caught up with it. */
    void note(Cursor cursor, long nowMillis) {
        long lastMillis = cursor.sequence().lastTimeMillis();
        Noticed known = byLane.get(cursor);
        if (known == null || known.lastMillis != lastMillis || known.atMillis > nowMillis) {
            byLane.put(cursor, new Noticed(cursor.sequence().endOffset(), lastMillis, nowMillis));
        }
    }

    /** Returns by how much the arrival of a lane's head is known to be earlier than its entry says. */
    long excessMillis(Cursor cursor, Entry head) {
        Noticed known = byLane.get(cursor);
        return known == null || cursor.head() >= known.endOffset
                ? 0
                : Math.max(0, QueueEntries.firstMillis(head) - known.atMillis);
    }
}
