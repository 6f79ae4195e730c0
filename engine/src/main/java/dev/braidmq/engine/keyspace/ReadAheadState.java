package dev.braidmq.engine.keyspace;

import dev.braidmq.store.Trail;
import dev.braidmq.store.log.BlobRef;
import org.jspecify.annotations.Nullable;

/** How well reading ahead is going in one list or stream. */
final class ReadAheadState {
    /** It has room for the chunk being read and those ahead, their values, and a miss or two. */
    final Trail trail = new Trail(10);

    /** That of searches, which come back to nothing that they have passed. */
    final Trail searchTrail = new Trail(3);

    int readsSinceMiss;

    /** The stored chunk that was last read steadily. */
    @Nullable
    BlobRef current;
}
