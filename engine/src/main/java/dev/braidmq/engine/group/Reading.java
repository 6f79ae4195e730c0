package dev.braidmq.engine.group;

/** What is known of a group's reading of one partition beyond its committed offset. Volatile. */
final class Reading {
    /** A commit that is not logged yet. */
    long proposed = ConsumerOffsets.NONE;

    /** Whether a reader has been told of a reset. */
    boolean told;

    /** The offset below which messages have been handed out. */
    long readTo;

    /** A run of messages that the group's filter does not take. A commit into it counts as one to its end. */
    long filteredFrom;

    long filteredTo;

    Reading(long readTo) {
        this.readTo = readTo;
    }
}
