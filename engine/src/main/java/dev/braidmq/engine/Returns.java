package dev.braidmq.engine;

import dev.braidmq.store.index.OffsetSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gathers the messages that one verdict requeues, so that a cursor takes back thousands in one pass. */
final class Returns {
    private static final class Returned {
        final OffsetSet offsets = new OffsetSet();
        long bodyBytes;
    }

    private final Map<Cursor, Returned> byCursor = new LinkedHashMap<>();

    void add(Cursor cursor, long offset, int bodyBytes) {
        Returned returned = byCursor.computeIfAbsent(cursor, absent -> new Returned());
        returned.offsets.add(offset);
        returned.bodyBytes += bodyBytes;
    }

    void putBack() {
        byCursor.forEach((cursor, returned) -> cursor.putBack(returned.offsets, returned.bodyBytes));
    }
}
