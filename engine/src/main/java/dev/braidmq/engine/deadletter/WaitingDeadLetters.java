package dev.braidmq.engine.deadletter;

/**
 * Dead letters that wait at their source, under {@code dead-letter-strategy=at-least-once}.
 *
 * @param deleted whether that queue has been deleted since
 * @param obstacle what the first of them waits for
 */
public record WaitingDeadLetters(String vhost, String queue, boolean deleted, long count, String obstacle) {}
