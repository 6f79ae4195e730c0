package dev.braidmq.engine.group.leases;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.paged.PagedMap;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A group's leases in one topic, which it has from its first pop there. */
@Durable
public final class GroupLeases {
    /** Itself, its dispatcher and its record in a checkpoint. */
    private static final int OWN_BYTES = 1536;

    /** Two sets of offsets and their copies in a checkpoint, and its dispatcher's places and readers. */
    public static final int PARTITION_BYTES = 1024;

    /**
     * All of it but its partitions.
     *
     * @param id what its rows in the paged map begin with
     * @param isPopped whether the group has last been read, or told to read, by POP
     * @param leastPopMillis what no forgotten lease has had for its pop time, nor anything later
     * @param newestPopMillis the latest pop time that any lease has had
     */
    public record Head(long id, boolean isPopped, long leastPopMillis, long newestPopMillis) {
        public Head popped(boolean value) {
            return new Head(id, value, leastPopMillis, newestPopMillis);
        }
    }

    private final Topic topic;
    private final PagedMap map;
    private final Map<Integer, PartitionLeases> partitions = new TreeMap<>();
    private Head head;
    private int version;

    public GroupLeases(Topic topic, PagedMap map, Head head) {
        this.topic = topic;
        this.map = map;
        this.head = head;
    }

    public static long priceOf(int partitions) {
        return OWN_BYTES + (long) partitions * PARTITION_BYTES;
    }

    public Head head() {
        return head;
    }

    /** Returns a number that changes when the group goes back, and when leases end without being acknowledged. */
    public int version() {
        return version;
    }

    public @Nullable PartitionLeases in(int lane) {
        return partitions.get(lane);
    }

    /** Returns by their numbers the partitions of which anything has been taken. */
    public Map<Integer, PartitionLeases> partitions() {
        return Collections.unmodifiableMap(partitions);
    }

    @Applies
    public void setHead(Head value) {
        head = value;
    }

    @Applies
    public PartitionLeases open(int lane) {
        PartitionLeases found = partitions.get(lane);
        if (found == null) {
            found = new PartitionLeases(topic.partition(lane), new LeasePages(map, head.id, lane));
            partitions.put(lane, found);
        }
        return found;
    }

    @Applies
    public void lease(int lane, OffsetSet offsets, PopLease lease) {
        open(lane).lease(offsets, lease);
        head = new Head(head.id, head.isPopped, head.leastPopMillis, Math.max(head.newestPopMillis, lease.popMillis()));
    }

    /** Forgets messages that a committed offset has passed, or that are no longer kept. */
    @Applies
    public void forget(int lane, OffsetSet offsets) {
        PartitionLeases found = partitions.get(lane);
        if (found != null && found.forget(offsets)) {
            version++;
        }
    }

    /** Hears that the group is to get messages again that it may have leased before. */
    @Applies
    public void wentBack() {
        head = new Head(head.id, head.isPopped, head.newestPopMillis + 1, head.newestPopMillis);
        version++;
    }

    @Applies
    public void giveUpLeases(int lane) {
        open(lane).giveUpLeases();
        wentBack();
    }

    @Applies
    public void clear() {
        for (PartitionLeases partition : partitions.values()) {
            partition.giveUpLeases();
        }
        partitions.clear();
        version++;
    }
}
