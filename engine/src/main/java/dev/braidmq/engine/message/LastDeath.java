package dev.braidmq.engine.message;

/** The queue in which a message last died, and how it had come there. */
public record LastDeath(String queue, String exchange, String routingKey) {}
