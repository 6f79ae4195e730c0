package dev.braidmq.engine.mailbox;

import dev.braidmq.store.index.Entry;

/**
 * Reads and writes the tag of an entry in a queue's own lane.
 *
 * <p>Times in a lane never go back, so an entry's time can be later than its message's first arrival: after a retry, or
 * when the clock has been set back. Clients and times to live go by the first, which the tag then holds.
 *
 * <pre>
 * bit 62         set if the first arrival is there. No entry of a partition has it.
 * bits 16 to 61  the time of the first arrival
 * bits 0 to 15   how often the message has come back
 * </pre>
 */
public final class QueueEntries {
    private static final long HAS_FIRST_TIME = 1L << 62;

    private QueueEntries() {}

    public static int returnCount(Entry entry) {
        return (char) entry.tag();
    }

    /** Returns when a message first arrived in its queue or topic. */
    public static long firstMillis(Entry entry) {
        return (entry.tag() & HAS_FIRST_TIME) == 0
                ? entry.timeMillis()
                : (entry.tag() & ~HAS_FIRST_TIME) >>> Character.SIZE;
    }

    /** Returns an entry whose time is no earlier than the given one, and which remembers its first. */
    public static Entry notBefore(long timeMillis, Entry entry) {
        if (entry.timeMillis() >= timeMillis) {
            return entry;
        }
        long tag = HAS_FIRST_TIME | firstMillis(entry) << Character.SIZE | returnCount(entry);
        return entry.moved(timeMillis, entry.deadlineMillis(), tag);
    }
}
