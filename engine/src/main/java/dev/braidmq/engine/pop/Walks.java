package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.LeaseChanges;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.runtime.Task;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A picker's {@link LaneWalk}s through the partitions of one topic. Volatile. */
final class Walks {
    final ConsumerOffsets offsets;
    private final boolean isRetry;
    private final Task task;
    private final List<LaneWalk> all = new ArrayList<>();

    /** The partitions whose leases were not all there at the last review. */
    private final BitSet suspects = new BitSet(0);

    Walks(ConsumerOffsets offsets, boolean isRetry, Task task) {
        this.offsets = offsets;
        this.isRetry = isRetry;
        this.task = task;
    }

    int count() {
        return offsets.topic().partitionCount();
    }

    LaneWalk in(int lane) {
        while (all.size() <= lane) {
            all.add(new LaneWalk(new Lane(offsets, all.size(), isRetry), task));
        }
        return all.get(lane);
    }

    void leased(Lane lane, long untilMillis) {
        if (lane.offsets().equals(offsets) && lane.number() < all.size()) {
            all.get(lane.number()).leased(untilMillis);
        }
    }

    /** Has damaged messages tried again. It gives up the leases of a partition that has lacked some twice in a row. */
    void review(PopServices services) {
        for (LaneWalk walk : all) {
            int lane = walk.lane.number();
            PartitionLeases leases = walk.lane.leases();
            boolean isSuspect = walk.review() || (leases != null && !leases.isIntact());
            if (isSuspect && suspects.get(lane)) {
                services.record(new LeaseChanges.GivenUp(offsets, lane));
            }
            suspects.set(lane, isSuspect && !suspects.get(lane));
        }
    }
}
