package dev.braidmq.engine.runtime;

import java.util.Locale;

/**
 * What the things that clients have created take of the heap. Records keep it up as they are applied, so it is the same
 * after a restart and on a follower. A thing's price includes what using it will add, such as a queue's lanes, since
 * publishing to it and consuming from it are not refused.
 */
@Durable
@SuppressWarnings("EnumOrdinal")
public final class MemoryLedger {
    public enum Kind {
        QUEUES,
        EXCHANGES,
        BINDINGS,
        TOPICS,
        CHANNELS,
        GROUPS,
        LINKS,
        POLICIES,
        /** With their secrets and permissions. */
        USERS,
        VHOSTS;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Takes the prices of things, as they are counted afresh. */
    public interface Tally {
        void add(Kind kind, long bytes);
    }

    private final long[] byKind = new long[Kind.values().length];
    private long totalBytes;

    public long totalBytes() {
        return totalBytes;
    }

    public long bytesOf(Kind kind) {
        return byKind[kind.ordinal()];
    }

    @Applies
    public void add(Kind kind, long changeBytes) {
        byKind[kind.ordinal()] += changeBytes;
        totalBytes += changeBytes;
    }
}
