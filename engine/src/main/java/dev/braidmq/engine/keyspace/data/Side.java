package dev.braidmq.engine.keyspace.data;

/** An end of a list. Index 0 is on the left. */
public enum Side {
    LEFT,
    RIGHT
}
