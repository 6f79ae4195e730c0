package dev.braidmq.engine.keyspace.data;

import java.util.List;

/** One page of a scan, and the cursor for the next, which is 0 after the last. */
public record Scan(List<Bytes> names, long cursor) {
    public static final Scan NOTHING = new Scan(List.of(), 0);
}
