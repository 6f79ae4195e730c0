package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills batches from the partitions of one topic, which take turns. Each gives first what has become visible again, and then
 * what is new. It passes over a message that cannot be read. Volatile.
 */
final class AnyOrderPicker {
    private static final Logger LOG = LoggerFactory.getLogger(AnyOrderPicker.class);

    final Walks walks;
    private final PopServices services;
    private final Task task;
    private int turn;

    AnyOrderPicker(PopServices services, Walks walks, Task task) {
        this.services = services;
        this.walks = walks;
        this.task = task;
    }

    Search fill(PopBatch batch, int partition) {
        if (partition != PopRequest.ANY_PARTITION) {
            return fill(batch, walks.in(partition));
        }
        Search search = Search.AT_END;
        for (int tried = 0; tried < walks.count() && search != Search.STOPPED; tried++) {
            turn %= walks.count();
            int countBefore = batch.count();
            search = search.and(fill(batch, walks.in(turn)));
            // One that found no room keeps its turn, or a large message might always come behind others' small ones.
            if (!batch.isFull() || batch.count() > countBefore) {
                turn++;
            }
        }
        return search;
    }

    private Search fill(PopBatch batch, LaneWalk walk) {
        long end = batch.takesNew ? walk.lane.readableEnd(services.groups().coordinator()) : 0;
        while (!batch.isOver()) {
            Filed ended = walk.nextEnded(services.nowMillis());
            long offset = ended == null ? walk.nextNew() : ended.offset();
            if (ended == null && offset >= end) {
                task.wakeAt(walk.nextEndMillis());
                return Search.AT_END;
            }
            long next = pass(batch, walk, offset, ended);
            if (next == offset) {
                return batch.isOver() ? Search.STOPPED : Search.WAITS_FOR_DISK;
            } else if (ended == null) {
                walk.passNewBelow(next);
            } else {
                walk.passEnded(ended);
            }
        }
        return Search.STOPPED;
    }

    /** Offers a message, and returns the offset to go on from. That is its own if it has to wait. */
    private long pass(PopBatch batch, LaneWalk walk, long offset, @Nullable Filed ended) {
        batch.slice.spend(Slice.LOOK);
        PopLease last = ended == null ? null : walk.leaseOf(ended);
        if (ended != null && last == null) {
            return offset + 1;
        }
        if (!walk.lane.topic().keeps(walk.lane.number(), offset)) {
            // Salvage has released it.
            batch.finish(walk.lane, offset);
            return offset + 1;
        }
        Entry entry = null;
        try {
            entry = walk.reader.entry(offset);
            PopBatch.Fate fate = entry == null ? PopBatch.Fate.WAITS_FOR_DISK : batch.offer(walk, offset, entry, last);
            return fate == PopBatch.Fate.WAITS_FOR_DISK || fate == PopBatch.Fate.NO_ROOM ? offset : offset + 1;
        } catch (IOException e) {
            // The store has reported it.
            LOG.debug("A pop passes over a message that cannot be read", e);
            walk.passedDamage();
            return entry == null ? walk.lane.sequence().pageOf(offset).endOffset() : offset + 1;
        }
    }
}
