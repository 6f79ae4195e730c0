package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.JobRole;
import org.jspecify.annotations.Nullable;

/** A kind of key that operators can list without looking through all. */
public enum Mark {
    LIST(1),
    STREAM(2),
    /** Any key but a list that takes {@link #LARGE_BYTES} or more, with what it keeps of the log. */
    LARGE(4),
    /** A sorted set of waiting jobs, or a list or a stream with {@link #MANY_ITEMS} or more. */
    BACKLOG(8),
    /** A key of which this node has lost something with a damaged page. */
    LOST(16);

    public static final long LARGE_BYTES = 1 << 20;

    private static final int MANY_ITEMS = 1000;

    /** Its number in the paged map. */
    final int bit;

    Mark(int bit) {
        this.bit = bit;
    }

    static int bitsOf(@Nullable KeyValue value) {
        if (value == null) {
            return 0;
        }
        boolean isBacklog =
                value.role != JobRole.NONE && (!(value instanceof ChunkedList list) || list.size() >= MANY_ITEMS);
        int bits = isBacklog ? BACKLOG.bit : 0;
        if (value instanceof ListValue) {
            return bits | LIST.bit;
        }
        return bits
                | (value instanceof StreamValue ? STREAM.bit : 0)
                | (value.lost != null ? LOST.bit : 0)
                | (value.costBytes() + value.loggedBytes() >= LARGE_BYTES ? LARGE.bit : 0);
    }
}
