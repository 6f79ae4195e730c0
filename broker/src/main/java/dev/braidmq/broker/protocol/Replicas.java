package dev.braidmq.broker.protocol;

import java.util.function.IntSupplier;

/** The other nodes that store the log. Asking never blocks. */
public interface Replicas {
    /** Those of a single node. */
    Replicas NONE = () -> () -> 0;

    /** Notes how far the log is committed now, and returns a running count of the other nodes that have synced that much. */
    IntSupplier holdingWhatIsCommitted();
}
