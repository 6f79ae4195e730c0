package dev.braidmq.engine.delivery;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leases by their tags, and in the order of their delivery. Every message passes through here, so the leases are
 * themselves the nodes of both the hash table and the list.
 */
final class HeldLeases {
    private static final int MIN_BUCKETS = 8;
    /** A table that has emptied is dropped only above this, or a busy consumer would grow it again and again. */
    private static final int MAX_IDLE_BUCKETS = 1024;

    private @Nullable Lease[] buckets = new Lease[1];
    private @Nullable Lease oldest;
    private @Nullable Lease newest;
    private int size;

    @Nullable
    Lease get(long tag) {
        Lease lease = buckets[bucketOf(tag)];
        while (lease != null && lease.tag != tag) {
            lease = lease.nextInBucket;
        }
        return lease;
    }

    /** Returns the first of the list, which goes on through {@link Lease#newer}. */
    @Nullable
    Lease oldest() {
        return oldest;
    }

    /** Returns those from one tag to another, where tags count up. It costs no more than there are leases or tags. */
    List<Lease> between(long firstTag, long lastTag) {
        List<Lease> found = new ArrayList<>();
        if (lastTag - firstTag < size) {
            for (long tag = firstTag; tag <= lastTag; tag++) {
                Lease lease = get(tag);
                if (lease != null) {
                    found.add(lease);
                }
            }
            return found;
        }
        for (Lease lease = oldest; lease != null && lease.tag <= lastTag; lease = lease.newer) {
            if (lease.tag >= firstTag) {
                found.add(lease);
            }
        }
        return found;
    }

    /** Returns those of one consumer. */
    List<Lease> of(Subscription subscription) {
        List<Lease> found = new ArrayList<>();
        for (Lease lease = oldest; lease != null && found.size() < subscription.leaseCount; lease = lease.newer) {
            if (lease.subscription.equals(subscription)) {
                found.add(lease);
            }
        }
        return found;
    }

    void add(Lease lease) {
        insertAfter(newest, lease);
    }

    /** Puts leases that were taken out back in their places, where tags count up. */
    void restore(List<Lease> leases) {
        Lease older = newest;
        for (Lease lease : leases.stream()
                .sorted(Comparator.<Lease>comparingLong(each -> each.tag).reversed())
                .toList()) {
            while (older != null && older.tag > lease.tag) {
                older = older.older;
            }
            insertAfter(older, lease);
        }
    }

    void remove(Lease lease) {
        int bucket = bucketOf(lease.tag);
        Lease before = null;
        for (Lease each = buckets[bucket]; each != null && !each.equals(lease); each = each.nextInBucket) {
            before = each;
        }
        if (before == null) {
            buckets[bucket] = lease.nextInBucket;
        } else {
            before.nextInBucket = lease.nextInBucket;
        }
        link(lease.older, lease.newer);
        // A dead lease in the old generation would keep all that came after it alive.
        lease.older = null;
        lease.newer = null;
        lease.nextInBucket = null;
        size--;
    }

    /** Takes out a lease and all that were delivered before it, or all there are. */
    List<Lease> removeUpTo(@Nullable Lease last) {
        List<Lease> taken = new ArrayList<>();
        for (Lease lease = oldest; lease != null; lease = lease.equals(last) ? null : oldest) {
            remove(lease);
            taken.add(lease);
        }
        return taken;
    }

    /** Takes out those with a lower tag, where tags count up. */
    List<Lease> removeBelow(long tag) {
        List<Lease> taken = new ArrayList<>();
        for (Lease lease = oldest; lease != null && lease.tag < tag; lease = oldest) {
            remove(lease);
            taken.add(lease);
        }
        return taken;
    }

    /** Gives back the memory of a burst. */
    void shrinkIfEmpty() {
        if (size == 0 && buckets.length > MAX_IDLE_BUCKETS) {
            buckets = new Lease[1];
        }
    }

    private void insertAfter(@Nullable Lease older, Lease lease) {
        if (buckets.length < Math.max(MIN_BUCKETS, size + 1)) {
            buckets = new Lease[Math.max(MIN_BUCKETS, 2 * buckets.length)];
            for (Lease each = oldest; each != null; each = each.newer) {
                hash(each);
            }
        }
        link(lease, older == null ? oldest : older.newer);
        link(older, lease);
        hash(lease);
        size++;
    }

    private void link(@Nullable Lease older, @Nullable Lease newer) {
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
    }

    private void hash(Lease lease) {
        int bucket = bucketOf(lease.tag);
        lease.nextInBucket = buckets[bucket];
        buckets[bucket] = lease;
    }

    /**
     * Tags that count up stay in the same cache lines. A channel's are addresses, which may be a power of two apart.
     */
    private int bucketOf(long tag) {
        return (int) (tag + (((tag >>> 5) * 0x9E37_79B9_7F4A_7C15L) >>> 40)) & (buckets.length - 1);
    }
}
