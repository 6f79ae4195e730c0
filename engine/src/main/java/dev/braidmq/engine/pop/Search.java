package dev.braidmq.engine.pop;

/** What a search for messages came to. */
enum Search {
    /** Nothing more may go now. */
    AT_END,
    /** The batch is full, or the slice is over. */
    STOPPED,
    WAITS_FOR_DISK;

    /** Returns what two searches came to together. */
    Search and(Search other) {
        return this == STOPPED || other == AT_END ? this : other;
    }
}
