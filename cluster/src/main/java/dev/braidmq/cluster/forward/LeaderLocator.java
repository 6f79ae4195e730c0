package dev.braidmq.cluster.forward;

import dev.braidmq.net.Protocol;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Where clients can be served now. Any thread may ask. */
public interface LeaderLocator {
    /** Another node that serves. A new term is a new leader, since that has closed its clients. */
    record Leader(String name, InetSocketAddress address, long term) {}

    /** Returns what serves a listener's clients on this node, or null unless it leads. */
    @Nullable
    Protocol here(String listener);

    @Nullable
    Leader leader();

    /** Whether a node that led says that it no longer does, and so closes its clients itself. */
    boolean isSteppingDown(String name);

    /** Whether a node has been silent for so long that the clients it forwarded must be taken to be gone. */
    boolean hasVanished(String name);
}
