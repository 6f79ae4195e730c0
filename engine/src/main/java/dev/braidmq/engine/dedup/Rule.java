package dev.braidmq.engine.dedup;

/** For how long a key makes another message with that key a duplicate. */
enum Rule {
    /** For the {@code dedup-window} after its message came. */
    WINDOW,
    /** While its message is in the queue, as with RabbitMQ's deduplication plugin. */
    WHILE_QUEUED
}
