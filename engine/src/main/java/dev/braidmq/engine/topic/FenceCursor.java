package dev.braidmq.engine.topic;

import java.util.List;
import java.util.function.IntToLongFunction;

/** Finds the first of a topic's {@link Fences} that a reader has yet to reach in some partition. Volatile. */
public final class FenceCursor {
    private final Topic topic;
    private final IntToLongFunction doneTo;
    private int version;

    /** The reader has reached all fences before this one, and this one in all partitions before that. */
    private int fence;

    private int lane;

    /** The function gives the offset below which the reader is done with a partition. */
    public FenceCursor(Topic topic, IntToLongFunction doneTo) {
        this.topic = topic;
        this.doneTo = doneTo;
    }

    /** Hears that the reader may have gone back. */
    void rewind() {
        fence = 0;
        lane = 0;
    }

    /** Returns the offset below which the reader may be given a partition's messages now. */
    public long ceiling(int partition) {
        if (version != topic.fences().version()) {
            version = topic.fences().version();
            rewind();
        }
        for (List<Fences.Fence> all = topic.fences().all(); fence < all.size(); fence++, lane = 0) {
            Fences.Fence next = all.get(fence);
            for (; lane < next.ends().size(); lane++) {
                long offset = Math.max(doneTo.applyAsLong(lane), 0);
                if (offset < next.end(lane) && topic.partition(lane).nextKept(offset) < next.end(lane)) {
                    return next.end(partition);
                }
            }
        }
        return Long.MAX_VALUE;
    }
}
