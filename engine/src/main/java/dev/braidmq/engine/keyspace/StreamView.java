package dev.braidmq.engine.keyspace;

/**
 * What the consumer groups of a Redis stream have yet to finish. An entry counts once for each group.
 *
 * @param ready the entries that they have not been given
 * @param pending the entries that they have been given and have not acknowledged
 */
public record StreamView(String vhost, int database, String name, long ready, long pending) {}
