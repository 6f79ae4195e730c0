package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.GroupCoordinator;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.index.Sequence;
import org.jspecify.annotations.Nullable;

/** A partition as one group sees it: one of the topic that is popped, or of the group's retry topic. */
record Lane(ConsumerOffsets offsets, int number, boolean isRetry) {
    Topic topic() {
        return offsets.topic();
    }

    Sequence sequence() {
        return topic().partition(number);
    }

    @Nullable
    PartitionLeases leases() {
        return offsets.leasesIn(number);
    }

    boolean isLeased(long offset) {
        PartitionLeases leases = leases();
        return leases != null && leases.isLeased(offset);
    }

    @Nullable
    PopLease leaseOf(long offset) {
        PartitionLeases leases = leases();
        return leases == null ? null : leases.leaseOf(offset);
    }

    /** Returns the first kept offset at or after one that the group has yet to finish, which may be the end. */
    long nextUnfinished(long from) {
        return offsets.nextUnacknowledged(number, Math.max(from, offsets.finishedTo(number)));
    }

    /** Likewise for one that it has never been given. */
    long nextNew(long from) {
        PartitionLeases leases = leases();
        long start = Math.max(from, offsets.finishedTo(number));
        return leases == null ? sequence().nextKept(start) : leases.nextUntaken(start);
    }

    /** Returns the offset below which the group may be given new messages, which is short of the end around a spread. */
    long readableEnd(GroupCoordinator coordinator) {
        return Math.min(sequence().endOffset(), coordinator.ceiling(offsets, number));
    }
}
