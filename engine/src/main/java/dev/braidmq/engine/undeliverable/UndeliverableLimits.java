package dev.braidmq.engine.undeliverable;

/** How long and how much each vhost's undeliverable store keeps. */
public record UndeliverableLimits(long maxAgeMillis, long maxBytes) {}
