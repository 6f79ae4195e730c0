package dev.braidmq.engine.keyspace.data;

import dev.braidmq.store.format.FieldReader;
import java.util.List;

/**
 * The unfinished work in some keys. An entry of a stream counts once for each consumer group.
 *
 * @param listCount how many of the keys are lists, whatever they hold
 * @param inStreams the entries that groups have not been given
 * @param inSortedSets the jobs there that a worker could take now
 * @param scheduled the jobs in sorted sets that wait for a time, or for other jobs
 * @param unacknowledged the pending entries of groups, and the jobs that workers are known to have
 */
public record WaitingJobs(
        long listCount, long inLists, long inStreams, long inSortedSets, long scheduled, long unacknowledged) {
    public static final WaitingJobs NONE = new WaitingJobs(0, 0, 0, 0, 0, 0);

    public static WaitingJobs read(FieldReader in) {
        return new WaitingJobs(in.number(), in.number(), in.number(), in.number(), in.number(), in.number());
    }

    public List<Long> figures() {
        return List.of(listCount, inLists, inStreams, inSortedSets, scheduled, unacknowledged);
    }

    public long ready() {
        return inLists + inStreams + inSortedSets;
    }

    public long unfinished() {
        return ready() + scheduled + unacknowledged;
    }

    /** Adds others, or takes them away if the sign is -1. */
    public WaitingJobs plus(WaitingJobs other, int sign) {
        return new WaitingJobs(
                listCount + sign * other.listCount,
                inLists + sign * other.inLists,
                inStreams + sign * other.inStreams,
                inSortedSets + sign * other.inSortedSets,
                scheduled + sign * other.scheduled,
                unacknowledged + sign * other.unacknowledged);
    }
}
