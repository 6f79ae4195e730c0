package dev.braidmq.engine.keyed;

import java.nio.ByteBuffer;

/** One queue's part of the {@link Scratch}. No prefix is used twice, so rows that could not be removed mislead nobody. */
final class Area {
    final long serial;
    final byte[] prefix;

    /** That of the scratch when it was made. */
    final long generation;

    long rowCount;

    /** How many of its lines have a row. While none has, a line that is not in memory needs no search. */
    long storedLineCount;

    boolean isDropped;

    Area(long logAddress, long serial, long generation) {
        this.serial = serial;
        this.generation = generation;
        this.prefix = ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put(ScratchTable.OWNER)
                .putLong(logAddress)
                .putLong(serial)
                .array();
    }
}
