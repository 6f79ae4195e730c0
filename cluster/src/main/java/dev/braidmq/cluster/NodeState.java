package dev.braidmq.cluster;

import java.util.Arrays;

/** What a node is doing. A {@link NodeReport} carries the code, which never changes its meaning. */
enum NodeState {
    /** It has no data, and waits to found a cluster or to find one. */
    EMPTY(0),
    /** It has a single node's data, with which it waits to found a cluster. */
    SEED(1),
    /** It is taking a copy of another node's store. */
    COPYING(2),
    /** It has the cluster's data, but is not replicating yet, or is stopping. */
    STARTING(3),
    FOLLOWER(4),
    /** It serves clients. */
    LEADER(5),
    /** It follows and forwards, while its clients are sent to the leader. */
    STOPPING(6),
    /** A state that a later release has added. No node reports it, and nothing is asked of one that is in it. */
    UNKNOWN(-1);

    final int code;

    NodeState(int code) {
        this.code = code;
    }

    static NodeState of(long code) {
        return Arrays.stream(values())
                .filter(state -> state.code == code)
                .findAny()
                .orElse(UNKNOWN);
    }
}
