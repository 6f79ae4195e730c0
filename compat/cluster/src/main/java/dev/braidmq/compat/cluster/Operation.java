package dev.braidmq.compat.cluster;

/**
 * One thing that a client did. If it was not answered, it may or may not have taken effect.
 *
 * @param node whom the client had dialled, or {@link #ANY_NODE}
 * @param value a message's name, or the counter's value
 */
record Operation(
        Kind kind, Protocol protocol, String node, String value, long startNanos, long endNanos, boolean answered) {
    static final String ANY_NODE = "*";

    enum Kind {
        SEND,
        /** A delivery or, in Redis, a pop. */
        RECEIVE,
        /** A message with a key reaches a consumer that subscribed at the start. Its receipt follows once it is handled. */
        LEASE,

        INCREMENT,
        READ
    }

    long number() {
        return Long.parseLong(value);
    }
}
