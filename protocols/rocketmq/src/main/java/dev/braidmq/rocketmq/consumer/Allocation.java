package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.pop.PopRequest;
import dev.braidmq.rocketmq.wire.Rejection;
import java.util.stream.IntStream;

/**
 * RocketMQ's strategies for dividing a topic's queues among members, which are numbered in the order of their ids. They
 * give what the clients' own give, so one group may have members that ask the broker and members that do not.
 */
enum Allocation {
    /** Each gets a run of queues, and the first ones a longer run if they do not divide evenly. */
    AVG,
    /** The queues are dealt out in turn. */
    AVG_BY_CIRCLE;

    static Allocation named(String strategy) {
        for (Allocation allocation : values()) {
            if (allocation.name().equals(strategy)) {
                return allocation;
            }
        }
        throw Rejection.error("the broker assigns queues only by the strategies AVG and AVG_BY_CIRCLE;"
                + " choose one of them, or call setClientRebalance(true)");
    }

    IntStream queuesOf(ConsumeMode mode, int member, int members, int queues) {
        int shared = 0;
        if (mode.kind() == ConsumeMode.Kind.POP) {
            shared = mode.sharedCount();
            if (shared <= 0 || shared >= members - 1) {
                return IntStream.of(PopRequest.ANY_PARTITION);
            }
            if (members > queues) {
                return IntStream.of(member % queues);
            }
        }
        int following = shared;
        return IntStream.range(0, queues)
                .filter(queue -> Math.floorMod(ownerOf(queue, members, queues) - member, members) <= following);
    }

    private int ownerOf(int queue, int members, int queues) {
        if (this == AVG_BY_CIRCLE) {
            return queue % members;
        }
        int shortRun = queues / members;
        int longRuns = queues % members;
        return queue < longRuns * (shortRun + 1) ? queue / (shortRun + 1) : (queue - longRuns) / shortRun;
    }
}
