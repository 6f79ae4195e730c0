package dev.braidmq.engine.dedup;

/** The first 128 bits of a key's SHA-256, which stand for the key however long that is. */
record Digest(long high, long low) {}
