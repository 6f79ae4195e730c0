package dev.braidmq.redis.connection;

import dev.braidmq.engine.keyspace.DiskAllowance;
import dev.braidmq.redis.wire.UnforeseenException;

/** Decides which of Redis's writes a disk that is low on space still takes. */
public final class DiskRules {
    /** About what a record takes besides the words of its command. */
    private static final int RECORD_BYTES = 64;

    private DiskRules() {}

    /** Returns about how much a request logs if it stores all its words. */
    public static long sizeOf(byte[][] request) {
        long sizeBytes = RECORD_BYTES;
        for (byte[] word : request) {
            sizeBytes += word.length;
        }
        return sizeBytes;
    }

    /**
     * Refuses to add data below the watermark, unless it is a worker's note of the jobs that it has popped.
     *
     * @param enqueues whether it adds a job, which no pop earns
     */
    public static void requireRoom(Client client, long sizeBytes, boolean enqueues) {
        DiskAllowance disk = client.keys().disk();
        if (client.keys().hasChanged()) {
            if (!disk.mayFinish(sizeBytes)) {
                throw reserveReached();
            }
        } else if (requireRoomToQueue(client, sizeBytes, enqueues)) {
            disk.spend(sizeBytes);
        }
    }

    /** Refuses the same of a command that a transaction will run, and returns whether it needs what pops have earned. */
    static boolean requireRoomToQueue(Client client, long sizeBytes, boolean enqueues) {
        DiskAllowance disk = client.keys().disk();
        if (!disk.isLow() && disk.fits(sizeBytes)) {
            return false;
        }
        if (enqueues || !disk.isEarned(sizeBytes)) {
            throw new UnforeseenException("OOM command not allowed when free disk space < '--disk-free-min'.");
        }
        return true;
    }

    /** Workers append their results to a stream, in the transaction that finishes the job. */
    public static boolean enqueuesInTransaction(Command command) {
        return command.is(Flag.ENQUEUES) && !command.name.equals("xadd");
    }

    /** Whether something that takes first and adds later might be unable to finish, and so must not begin. */
    public static boolean mightNotFinish(Client client, long sizeBytes) {
        return !client.keys().disk().hasRoomToWork(sizeBytes);
    }

    public static UnforeseenException reserveReached() {
        return new UnforeseenException("OOM command not allowed when the disk is almost full; the space below"
                + " '--disk-free-min' that is left is kept for pops and deletes.");
    }
}
