package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.store.index.Entry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a queue whose times of arrival lie in the future, because the wall clock has been set back. They had
 * arrived by the time that this was noticed, so their time to live counts from then. Only a head can expire, and they would
 * otherwise hold up all that came after them for the length of the step.
 *
 * <p>It is volatile, and one small object for each lane, since every idle queue may have to keep it.
 */
final class FutureArrivals implements Dispatcher.Memo {
    private static final int LANE_BYTES = 48;

    private final Cursor lane;
    private final @Nullable FutureArrivals otherLanes;

    // The lane ended at an offset, with an entry of the last time, when the clock showed an earlier one.
    private long endOffset;
    private long lastMillis;
    private long atMillis;

    private FutureArrivals(Cursor lane, @Nullable FutureArrivals otherLanes) {
        this.lane = lane;
        this.otherLanes = otherLanes;
    }

    /**
     * Adds to what is known that a lane's last time is in the future, and returns it all. That time stays the same until the
     * clock has caught up with it.
     */
    static FutureArrivals note(@Nullable FutureArrivals known, Cursor cursor, long nowMillis) {
        FutureArrivals all = known != null && known.find(cursor) != null ? known : new FutureArrivals(cursor, known);
        FutureArrivals one = Objects.requireNonNull(all.find(cursor));
        if (one.lastMillis != cursor.sequence().lastTimeMillis() || one.atMillis > nowMillis) {
            one.endOffset = cursor.sequence().endOffset();
            one.lastMillis = cursor.sequence().lastTimeMillis();
            one.atMillis = nowMillis;
        }
        return all;
    }

    /** Returns by how much the arrival of a message is known to be earlier than its entry says. */
    long excessMillis(Cursor cursor, long offset, Entry entry) {
        FutureArrivals known = find(cursor);
        return known == null || offset >= known.endOffset
                ? 0
                : Math.max(0, QueueEntries.firstMillis(entry) - known.atMillis);
    }

    @Override
    public int sizeBytes() {
        return LANE_BYTES + (otherLanes == null ? 0 : otherLanes.sizeBytes());
    }

    private @Nullable FutureArrivals find(Cursor cursor) {
        FutureArrivals one = this;
        while (one != null && !one.lane.equals(cursor)) {
            one = one.otherLanes;
        }
        return one;
    }
}
