package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.runtime.Durable;
import org.jspecify.annotations.Nullable;

/** A key in the {@link KeyCache}, or the knowledge that there is none of its name, with what the paged map has for it. */
@Durable
final class CachedKey {
    /** What a key costs besides its name and its value. */
    private static final int KEY_BYTES = 224;

    private static final int EXPIRY_BYTES = 64;

    final Database database;
    final Bytes name;

    @Nullable
    KeyValue value;

    /** Means nothing without a value. */
    long serial;

    // What the map has: a value under a serial, or 0, and the entries of the indexes that lead to that.
    long filedSerial;
    boolean isNameFiled;
    long filedExpiresMillis;
    int filedMarks;

    // What the totals count for it. The cost is 0 without a value.
    long countedCostBytes;
    long countedLoggedBytes;
    boolean countedExpires;
    int countedMarks;
    WaitingJobs countedJobs = WaitingJobs.NONE;

    // What the cache counts for it. Its weight is above 0 exactly while it is dirty.
    long residentBytes;
    long residentItems;
    long dirtyWeight;

    /** The time under which its database has it in memory, since the map's index does not, or 0. */
    long unfiledExpiresMillis;

    /** Whether a damaged page keeps it from being filed, and so from being evicted. */
    boolean isStuck;

    @Nullable
    CachedKey older;

    @Nullable
    CachedKey newer;

    CachedKey(Database database, Bytes name) {
        this.database = database;
        this.name = name;
    }

    /** An expiry may have a copy of the name of its own. */
    static long costOf(Bytes name, long expiresMillis) {
        return KEY_BYTES + name.length() + (expiresMillis == 0 ? 0L : EXPIRY_BYTES + name.length());
    }

    long expiresMillis() {
        return value == null ? 0 : value.expiresMillis;
    }

    /** Whether the map's indexes are true of it, though its value there may be old. */
    boolean isIndexed() {
        return value == null
                ? filedSerial == 0
                : filedSerial == serial
                        && isNameFiled
                        && filedExpiresMillis == value.expiresMillis
                        && filedMarks == Mark.bitsOf(value);
    }
}
