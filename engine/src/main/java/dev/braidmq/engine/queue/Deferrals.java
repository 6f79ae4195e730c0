package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Durations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Has messages that came back wait in their places, and makes them ready when they are due. */
public final class Deferrals {
    private final EngineClock clock;
    private final CursorProgress progress;
    private final BooleanSupplier isInReserve;
    private final int maxInReserve;

    /** By a queue's id, how many it had deferred when it first deferred one in the disk's reserve. */
    private final Map<Long, Long> countsBeforeReserve = new HashMap<>();

    /**
     * Makes it.
     *
     * @param maxInReserve how many more messages a queue may have deferred once the disk is in its reserve
     */
    public Deferrals(EngineClock clock, CursorProgress progress, BooleanSupplier isInReserve, int maxInReserve) {
        this.clock = clock;
        this.progress = progress;
        this.isInReserve = isInReserve;
        this.maxInReserve = maxInReserve;
    }

    boolean isInReserve() {
        return isInReserve.getAsBoolean();
    }

    /** Defers a message that a consumer held. The caller wakes its dispatcher, which sets the alarm. */
    void defer(Cursor cursor, Lease lease, long delayMillis) {
        if (isInReserve.getAsBoolean()) {
            countsBeforeReserve.putIfAbsent(cursor.queue().id(), cursor.queue().deferredCount());
        }
        long dueMillis = clock.exactMillis() + Math.min(delayMillis, Durations.MAX_MILLIS);
        progress.defer(cursor, lease.offset(), lease.bodyBytes(), dueMillis);
    }

    /** Makes ready a slice of a queue's messages that are due, and has its dispatcher run again for the others. */
    void wakeDue(Queue queue, Task dispatcher) {
        List<Cursor> cursors = queue.cursors();
        int leftCount = Slice.MAX_DECISIONS;
        for (int i = 0; i < cursors.size() && !queue.isDeleted(); i++) {
            Returns returns = cursors.get(i).returns();
            if (returns == null) {
                continue;
            }
            if (returns.nextDueMillis() <= dispatcher.nowMillis() && leftCount > 0) {
                if (!dispatcher.beginStep()) {
                    return;
                }
                long before = returns.deferredCount();
                progress.wake(cursors.get(i), returns.due(dispatcher.nowMillis(), leftCount));
                leftCount -= (int) Math.min(leftCount, before - returns.deferredCount());
            }
            if (returns.nextDueMillis() <= dispatcher.nowMillis()) {
                dispatcher.postpone();
            } else if (returns.nextDueMillis() != Durations.NEVER) {
                dispatcher.wakeAt(returns.nextDueMillis());
            }
        }
    }

    /**
     * Whether a queue's consumers must wait until some of its deferred messages are due. Each takes a little disk, and
     * consumers that fail everything would otherwise go through a whole backlog in the reserve.
     */
    boolean holdsBack(Queue queue, Task dispatcher) {
        if (countsBeforeReserve.isEmpty()) {
            return false;
        }
        if (!isInReserve.getAsBoolean()) {
            countsBeforeReserve.clear();
        }
        Long before = countsBeforeReserve.get(queue.id());
        if (before == null || queue.deferredCount() < before + maxInReserve) {
            return false;
        }
        dispatcher.wakeAfter(Backoff.MAX_MILLIS);
        return true;
    }
}
