package dev.braidmq.broker.protocol;

/**
 * A node of the cluster, for a protocol that tells clients where the nodes are.
 *
 * @param host the name or address by which the other nodes reach it, without brackets
 * @param isSelf whether it is the node that serves the protocol, and so the leader
 */
public record ClusterHost(String host, boolean isSelf, boolean isReachable) {}
