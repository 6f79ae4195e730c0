package dev.braidmq.broker.protocol;

import java.net.InetSocketAddress;

/** Leads the clients of a {@link Listener#namedInRoutes} away from a node that is stopping. Asking never blocks. */
public interface Detours {
    /** Those of a single node. */
    Detours NONE = (listener, reached) -> reached;

    /** Returns the address that a client has reached or, if that is a node's which is stopping, the leader's. */
    InetSocketAddress addressFor(String listener, InetSocketAddress reached);
}
