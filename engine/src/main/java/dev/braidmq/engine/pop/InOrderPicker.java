package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.keyed.KeyOrder;
import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills batches so that each key's messages go in order. It scans no further than it must, so its index holds only what is
 * leased or blocked. Whenever that index is in doubt, it is dropped. Volatile.
 */
final class InOrderPicker {
    private static final Logger LOG = LoggerFactory.getLogger(InOrderPicker.class);

    /** How many messages it files however full the disk is, so that consumers can always drain a topic. */
    private static final int LEAST_FILED = 1024;

    private record Index(KeyOrder order, KeyScan scan, int version) {}

    final Walks walks;
    private final PopServices services;
    private final Task task;
    private @Nullable Index index;

    /** The messages that hold their keys because they could not be read. */
    private final List<KeyOrder.Pick> damaged = new ArrayList<>(0);

    InOrderPicker(PopServices services, Walks walks, Task task) {
        this.services = services;
        this.walks = walks;
        this.task = task;
    }

    Search fill(PopBatch batch) {
        Index current = openIndex();
        if (current == null) {
            // The store soon drops the page that is in the way, and the dispatcher looks again.
            return Search.AT_END;
        }
        try {
            return followEndedLeases(current.order, batch.slice) ? fill(batch, current) : Search.STOPPED;
        } catch (UnreadablePageException e) {
            startAfresh(current, e);
            batch.slice.spend(Slice.MAX_LOOKS);
            return Search.STOPPED;
        } finally {
            current.order.endBatch();
        }
    }

    /** Frees the key of a message that has been acknowledged, or that is to be tried again. */
    void release(int lane, long offset) {
        Index current = index;
        try {
            if (current != null && isValid(current)) {
                current.order.leaseEnded(lane, offset);
            }
        } catch (UnreadablePageException e) {
            startAfresh(Objects.requireNonNull(current), e);
        }
    }

    void retryDamaged() {
        List<KeyOrder.Pick> all = List.copyOf(damaged);
        damaged.clear();
        all.forEach(message -> release(message.lane(), message.offset()));
    }

    void forget() {
        if (index != null) {
            index.order.drop();
            index = null;
            damaged.clear();
        }
    }

    private Search fill(PopBatch batch, Index current) {
        int lane = batch.partition() == PopRequest.ANY_PARTITION ? KeyOrder.ANY_LANE : batch.partition();
        for (boolean isScanned = false; !batch.isOver(); ) {
            boolean mayPick = isScanned || !current.scan.mayMeetLeases();
            KeyOrder.Pick pick = mayPick ? current.order.peek(lane, batch.slice) : null;
            if (pick != null) {
                if (!offer(batch, current.order, pick)) {
                    return Search.WAITS_FOR_DISK;
                }
            } else if (isScanned) {
                return batch.isOver() ? Search.STOPPED : Search.AT_END;
            } else {
                Search search = scanOn(batch, current);
                if (search == Search.WAITS_FOR_DISK) {
                    return search;
                }
                isScanned = search == Search.AT_END;
            }
        }
        return Search.STOPPED;
    }

    /** A message that cannot be read might have any key, so the scan ends there. */
    private @Nullable Search scanOn(PopBatch batch, Index current) {
        boolean isShortOfSpace = !batch.takesNew
                || (current.order.size() >= LEAST_FILED && services.store().bytesLeft() <= 0);
        try {
            return isShortOfSpace && !current.scan.mayMeetLeases() ? Search.AT_END : current.scan.step(batch.slice);
        } catch (IOException e) {
            // The store has reported it.
            LOG.debug("The scan for keys waits at a message that cannot be read", e);
            return Search.AT_END;
        }
    }

    /** Returns false if it must wait for the disk. */
    private boolean offer(PopBatch batch, KeyOrder order, KeyOrder.Pick pick) {
        if (!order.isLoaded()) {
            return false;
        }
        LaneWalk walk = walks.in(pick.lane());
        try {
            PopBatch.Fate fate = batch.offer(walk, pick.offset(), pick.entry(), walk.lane.leaseOf(pick.offset()));
            if (fate == PopBatch.Fate.LEASED) {
                order.take(true);
            } else if (fate == PopBatch.Fate.FINISHED) {
                order.skip();
            }
            return fate != PopBatch.Fate.WAITS_FOR_DISK;
        } catch (IOException e) {
            LOG.debug("A key waits at a message that cannot be read", e);
            order.take(false);
            return damaged.add(pick);
        }
    }

    /** Returns false if the slice ended first. */
    private boolean followEndedLeases(KeyOrder order, Slice slice) {
        for (int lane = 0; lane < walks.count(); lane++) {
            LaneWalk walk = walks.in(lane);
            for (Filed ended; (ended = walk.nextEnded(services.nowMillis())) != null; walk.passEnded(ended)) {
                if (slice.isOverAfter(Slice.DECISION / 4)) {
                    return false;
                }
                if (walk.leaseOf(ended) != null) {
                    order.leaseEnded(lane, ended.offset());
                }
            }
            task.wakeAt(walk.nextEndMillis());
        }
        return true;
    }

    private KeyOrder.State stateOf(int number, long offset) {
        Lane lane = walks.in(number).lane;
        if (lane.nextUnfinished(offset) != offset) {
            return KeyOrder.State.FINISHED;
        } else if (!lane.isLeased(offset)) {
            return KeyOrder.State.NEW;
        }
        PopLease lease = lane.leaseOf(offset);
        if (lease == null) {
            walks.in(number).metLoss();
        }
        if (lease == null || lease.untilMillis() > services.nowMillis()) {
            return KeyOrder.State.INVISIBLE;
        }
        return lease.attempts() == 0 ? KeyOrder.State.NEW : KeyOrder.State.RETURNED;
    }

    private @Nullable Index openIndex() {
        if (index != null && !isValid(index)) {
            forget();
        }
        KeyOrder order = index == null ? services.pickers().newOrder(this::stateOf, task) : null;
        if (order != null) {
            index = new Index(
                    order,
                    new KeyScan(services, walks.offsets, task, order),
                    walks.offsets.requireLeases().version());
        }
        return index;
    }

    private boolean isValid(Index current) {
        return current.order.isLive()
                && current.version == walks.offsets.requireLeases().version();
    }

    private void startAfresh(Index current, UnreadablePageException cause) {
        // The store has reported it.
        LOG.debug("The keys of all readers will be read again", cause);
        current.order.dropAll();
        forget();
    }
}
