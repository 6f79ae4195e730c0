package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.leases.GroupLeases;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.paged.UnreadablePageException;
import org.jspecify.annotations.Nullable;

/**
 * A picker's two places in a lane: among the messages that are new, and among the leases in the order of their ends. What it
 * passes without a record, such as a damaged message, comes again after a {@link #review}. Volatile.
 */
final class LaneWalk {
    final Lane lane;
    final SequenceReader reader;

    private long newFrom;
    private Filed endedFrom = Filed.START;

    /** No lease from that place on ends before this. */
    private long nextEndMillis;

    private int version;
    private boolean hasPassedDamage;
    private boolean hasMetLoss;

    LaneWalk(Lane lane, Task task) {
        this.lane = lane;
        this.reader = task.newReader(lane.sequence());
    }

    /** Returns the first lease that it has not passed, if that has ended. */
    @Nullable
    Filed nextEnded(long nowMillis) {
        GroupLeases all = lane.offsets().leases();
        if (all != null && all.version() != version) {
            version = all.version();
            newFrom = 0;
            rewindLeases();
        } else if (nowMillis < endedFrom.dueMillis()) {
            // The clock has been set back.
            rewindLeases();
        }
        if (nowMillis < nextEndMillis) {
            return null;
        }
        Filed first = firstEnding();
        nextEndMillis = first == null ? Durations.NEVER : first.dueMillis();
        return nextEndMillis <= nowMillis ? first : null;
    }

    void passEnded(Filed ended) {
        endedFrom = ended.following();
    }

    /** Returns the lease that {@link #nextEnded} found, unless the paged map has lost it. */
    @Nullable
    PopLease leaseOf(Filed ended) {
        PopLease lease = lane.leaseOf(ended.offset());
        boolean isSound = lease != null && lease.untilMillis() == ended.dueMillis();
        hasMetLoss |= !isSound;
        return isSound ? lease : null;
    }

    long nextEndMillis() {
        return nextEndMillis;
    }

    /** Call it only after {@link #nextEnded}, which notices that the group has gone back. */
    long nextNew() {
        return lane.nextNew(newFrom);
    }

    void passNewBelow(long offset) {
        newFrom = offset;
    }

    void metLoss() {
        hasMetLoss = true;
    }

    void passedDamage() {
        hasPassedDamage = true;
    }

    /** Hears of a lease in its lane. */
    void leased(long untilMillis) {
        nextEndMillis = Math.min(nextEndMillis, untilMillis);
        if (untilMillis <= endedFrom.dueMillis()) {
            endedFrom = new Filed(untilMillis, 0);
        }
    }

    /** Goes back for what it had to pass, and returns whether it has met a lease that is lost or cannot be read. */
    boolean review() {
        boolean metLoss = hasMetLoss;
        // The pops of the group's other topics lease retries too.
        if (hasPassedDamage || hasMetLoss || lane.isRetry()) {
            rewindLeases();
        }
        newFrom = hasPassedDamage ? 0 : newFrom;
        hasPassedDamage = false;
        hasMetLoss = false;
        return metLoss;
    }

    private void rewindLeases() {
        endedFrom = Filed.START;
        nextEndMillis = 0;
    }

    private @Nullable Filed firstEnding() {
        PartitionLeases leases = lane.leases();
        try {
            return leases == null ? null : leases.firstEnding(endedFrom);
        } catch (UnreadablePageException reported) {
            hasMetLoss = true;
            return null;
        }
    }
}
