package dev.braidmq.cluster;

/** How far a node has come. A constant's place here is its number in a {@link NodeReport}. */
enum NodeState {
    /** It has no data, and waits to found a cluster or to find one. */
    EMPTY,
    /** It has a single node's data, with which it waits to found a cluster. */
    SEED,
    COPYING,
    /** It has the cluster's data, but is not replicating yet. */
    STARTING,
    FOLLOWER,
    /** It serves clients. */
    LEADER
}
