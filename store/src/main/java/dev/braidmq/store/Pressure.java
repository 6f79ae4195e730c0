package dev.braidmq.store;

/** Who must wait for the disk. */
public enum Pressure {
    NONE,
    /** No new messages. Acknowledgements and everything else go on. */
    PUBLISHERS,
    /** Nothing that would add a record. */
    EVERYONE
}
