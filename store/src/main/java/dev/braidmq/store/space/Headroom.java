package dev.braidmq.store.space;

/** How much of the disk is left, and so what it may be used for. */
public enum Headroom {
    AMPLE,
    /** Below the watermark. No new message is taken, and work on those that there are goes on. */
    LOW,
    /** Only the reserve is left, which is kept for consuming and deleting. */
    RESERVE
}
