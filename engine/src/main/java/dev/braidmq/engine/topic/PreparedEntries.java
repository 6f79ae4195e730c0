package dev.braidmq.engine.topic;

import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.store.index.Entry;

/**
 * Reads and writes the entries of a topic's prepared messages. The deadline is when to ask about one first, and the tag
 * is 48 bits of its owner's hash followed by the partition that it is bound for.
 */
public final class PreparedEntries {
    private PreparedEntries() {}

    public static long tagOf(String owner, int partition) {
        return hashOf(owner) << Character.SIZE | partition;
    }

    public static long ownerOf(Entry entry) {
        return entry.tag() >>> Character.SIZE;
    }

    public static int partitionOf(Entry entry) {
        return (char) entry.tag();
    }

    public static long hashOf(String owner) {
        return KeyHash.of(owner) >>> Character.SIZE;
    }
}
