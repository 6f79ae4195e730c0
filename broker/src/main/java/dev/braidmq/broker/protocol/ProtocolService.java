package dev.braidmq.broker.protocol;

import dev.braidmq.net.Protocol;

/** A protocol at work on one engine. */
public interface ProtocolService {
    /** Returns what takes the sockets of a listener. It is asked in the descriptor's order, for those that are on. */
    Protocol protocolFor(Listener listener);

    /**
     * Hears that this leader takes no new connections and is about to close its clients, whose sessions still work.
     * Returns true if it has clients that need a moment to move.
     */
    default boolean announceHandover() {
        return false;
    }

    /** Frees what it holds outside the heap, once the engine has ended. */
    default void close() {}
}
