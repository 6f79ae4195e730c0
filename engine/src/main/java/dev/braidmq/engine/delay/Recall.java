package dev.braidmq.engine.delay;

/** What came of recalling a delayed message. */
public enum Recall {
    RECALLED,
    /** Its time has not come, and no such message waits. It may have been recalled before. */
    NOT_WAITING,
    /** Its time has come, and it waits no longer. */
    TOO_LATE
}
