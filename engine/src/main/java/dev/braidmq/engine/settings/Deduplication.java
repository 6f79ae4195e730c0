package dev.braidmq.engine.settings;

/**
 * Which messages a queue or topic takes for repeats.
 *
 * @param windowMillis for how long a key is remembered, or 0 if there is no window
 * @param by the key that the window remembers
 * @param whileQueued whether it also does what RabbitMQ's deduplication plugin does for a queue
 */
public record Deduplication(long windowMillis, KeySelector by, boolean whileQueued) {}
