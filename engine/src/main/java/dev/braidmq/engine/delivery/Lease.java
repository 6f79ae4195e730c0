package dev.braidmq.engine.delivery;

import dev.braidmq.store.index.Entry;
import org.jspecify.annotations.Nullable;

/** A message that a consumer holds. One that is read straight from a topic only takes up credit. */
public final class Lease {
    final long tag;
    final Subscription subscription;
    private final int lane;
    private final long offset;
    private final Entry entry;

    /** The entry's, which has left the CPU's cache by the time of most acknowledgements. */
    private final int bodyBytes;

    /** How often the message had come back before this delivery. */
    private final int returnCount;

    /** The uptime of its delivery. */
    final long sinceMillis;

    /** When its time to be held began, which is later than its delivery once it has been renewed. */
    long renewedMillis;

    /** Its neighbours in {@link HeldLeases}. */
    @Nullable
    Lease older;

    @Nullable
    Lease newer;

    @Nullable
    Lease nextInBucket;

    Lease(long tag, Subscription subscription, int lane, long offset, Entry entry, int returnCount, long uptimeMillis) {
        this.tag = tag;
        this.subscription = subscription;
        this.lane = lane;
        this.offset = offset;
        this.entry = entry;
        this.bodyBytes = entry.bodyBytes();
        this.returnCount = returnCount;
        this.sinceMillis = uptimeMillis;
        this.renewedMillis = uptimeMillis;
    }

    public long tag() {
        return tag;
    }

    public Subscription subscription() {
        return subscription;
    }

    public int lane() {
        return lane;
    }

    public long offset() {
        return offset;
    }

    public Entry entry() {
        return entry;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    public int returnCount() {
        return returnCount;
    }
}
