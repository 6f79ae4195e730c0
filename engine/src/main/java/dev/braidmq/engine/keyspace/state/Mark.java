package dev.braidmq.engine.keyspace.state;

import org.jspecify.annotations.Nullable;

/** A kind of key that operators can list without looking through all. */
public enum Mark {
    LIST(1),
    STREAM(2),
    /** Any key but a list that takes {@link #LARGE_BYTES} or more, with what it keeps of the log. */
    LARGE(4);

    public static final long LARGE_BYTES = 1 << 20;

    /** Its number in the paged map. */
    final int bit;

    Mark(int bit) {
        this.bit = bit;
    }

    static int bitsOf(@Nullable KeyValue value) {
        if (value == null || value instanceof ListValue) {
            return value == null ? 0 : LIST.bit;
        }
        return (value instanceof StreamValue ? STREAM.bit : 0)
                | (value.costBytes() + value.loggedBytes() >= LARGE_BYTES ? LARGE.bit : 0);
    }
}
