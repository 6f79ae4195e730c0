package dev.braidmq.engine.keyspace;

/**
 * A Redis list.
 *
 * @param waiting how many clients are blocked on it
 * @param expiresMillis when its key expires, or 0
 */
public record ListView(String vhost, int database, String name, long length, int waiting, long expiresMillis) {}
