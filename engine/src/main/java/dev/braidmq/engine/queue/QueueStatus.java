package dev.braidmq.engine.queue;

/** A queue or topic at one moment. {@code messages} counts those that are ready, or that a topic retains. */
public record QueueStatus(String name, long messages, int consumers) {}
