package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyValue;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Bounds what one command, transaction or script adds to the log, and what one operation holds in memory. */
final class CommandRoom {
    /** Once it has logged so much, it can change nothing more. */
    static final long MAX_EFFECT_BYTES = 64 << 20;

    /** The most that one member takes in the log, besides the names. */
    private static final int RECORD_BYTES = 48;

    private final KeyspaceManager manager;

    CommandRoom(KeyspaceManager manager) {
        this.manager = manager;
    }

    void requireToLog(long bytes) {
        if (manager.store.openBatchBytes() + bytes > MAX_EFFECT_BYTES) {
            throw KeyspaceException.tooLarge(
                    "a command, transaction or script may write at most " + MAX_EFFECT_BYTES + " bytes");
        }
    }

    /** Refuses unless there is room for a record for each of some members. */
    void requireToLog(Database database, Bytes key, Collection<Bytes> members) {
        long eachBytes = RECORD_BYTES + 3L * database.vhost().length() + key.length();
        requireToLog(members.stream()
                .mapToLong(member -> eachBytes + member.length())
                .sum());
    }

    void requireToGrow() {
        manager.disk.requireRoomToGrow();
        requireUnclogged();
    }

    void requireUnclogged() {
        if (manager.keyspace.isClogged()) {
            throw new KeyspaceException(
                    KeyspaceException.Kind.UNREADABLE,
                    "the cache is full of keys whose pages are damaged; see braid damage");
        }
    }

    /** A list's or a stream's references to its chunks, and a stream's groups and consumers, are in memory all together. */
    void requireToGrow(@Nullable KeyValue value) {
        requireToGrow(value, 0);
    }

    void requireToGrow(@Nullable KeyValue value, long spareBytes) {
        if (value instanceof ChunkedList && value.residentBytes() + spareBytes > manager.limits.listBytes()) {
            throw KeyspaceException.tooLarge("this " + value.type().label() + " would take more than "
                    + manager.limits.listBytes() + " bytes of memory; shorten it, or raise the heap with -Xmx");
        }
    }

    /** Refuses to have members in memory together that cost so much. */
    void requireToHold(long costBytes) {
        if (costBytes > manager.maxHeldBytes()) {
            throw KeyspaceException.tooLarge("the members would take more than " + manager.maxHeldBytes()
                    + " bytes of memory; scan them, or ask for less at a time");
        }
    }
}
