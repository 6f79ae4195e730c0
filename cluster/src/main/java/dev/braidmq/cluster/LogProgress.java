package dev.braidmq.cluster;

/**
 * What a node's store has.
 *
 * @param index the last of Ratis's entries that it has been given
 * @param address where the committed log ends
 * @param checksum that of the last batch, which covers all before it
 */
record LogProgress(long index, long address, int checksum, boolean isLowOnSpace) {
    static final LogProgress NONE = new LogProgress(-1, 0, 0, false);
}
