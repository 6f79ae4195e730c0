package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Database;
import java.util.Collection;

/** Bounds what one command, transaction or script adds to the keys' memory and to the log. */
final class CommandRoom {
    /** Once it has logged so much, it can change nothing more. */
    static final long MAX_EFFECT_BYTES = 64 << 20;

    // The most that one member takes in memory and in the log, besides the names.
    private static final int MEMBER_BYTES = 160;
    private static final int RECORD_BYTES = 48;

    private final KeyspaceManager manager;
    private long allowedMemoryBytes;
    private boolean beganOverfull;

    CommandRoom(KeyspaceManager manager) {
        this.manager = manager;
    }

    void begin() {
        long usedBytes = manager.keyspace.memoryBytes();
        long maxBytes = manager.maxMemoryBytes();
        long marginBytes = maxBytes / 4 + (1 << 20);
        beganOverfull = usedBytes > maxBytes + marginBytes;
        // Whatever may start has the whole margin to itself, so that it can put back what it takes.
        allowedMemoryBytes = (beganOverfull ? maxBytes : Math.max(maxBytes, usedBytes)) + marginBytes;
    }

    boolean beganOverfull() {
        return beganOverfull;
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
        requireToLog(sizeOf(members, eachBytes));
    }

    /** Commands are refused at the cap before they start. This stops one that passes it by far, such as a script. */
    void requireToGrow() {
        requireToGrow(0);
    }

    void requireToGrow(Collection<Bytes> members) {
        requireToGrow(sizeOf(members, MEMBER_BYTES));
    }

    private void requireToGrow(long bytes) {
        manager.disk.requireRoomToGrow();
        if (manager.keyspace.memoryBytes() + bytes > allowedMemoryBytes) {
            throw new KeyspaceException(KeyspaceException.Kind.FULL, "the keys take more than --redis-max-memory");
        }
    }

    private static long sizeOf(Collection<Bytes> members, long overheadBytes) {
        return members.stream()
                .mapToLong(member -> overheadBytes + member.length())
                .sum();
    }
}
