package dev.braidmq.broker.protocol;

import dev.braidmq.net.Protocol;

/** A protocol at work on one engine. */
public interface ProtocolService {
    /** Returns what takes the sockets of a listener. It is asked in the descriptor's order, for those that are on. */
    Protocol protocolFor(Listener listener);

    /** Frees what it holds outside the heap, once the engine has ended. */
    default void close() {}
}
