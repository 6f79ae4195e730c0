package dev.braidmq.engine.catalog;

/**
 * The messages that are in a vhost's undeliverable store for one reason, or for any.
 *
 * @param name the reason's label, or {@code all}
 * @param sizeBytes the space that they take, envelopes included
 * @param expiresInMillis how long the oldest has left
 */
public record UndeliverableView(
        String vhost,
        String name,
        String explanation,
        long count,
        long sizeBytes,
        long oldestAgeMillis,
        long expiresInMillis) {}
