package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.space.Headroom;
import org.jspecify.annotations.Nullable;

/** Finds messages for a group's polls of one topic: in the topic, in any order or by key, and among the group's retries. Volatile. */
final class Pickers {
    final ConsumerOffsets offsets;
    private final PopServices services;
    private final Task task;
    private final AnyOrderPicker anyOrder;
    private final InOrderPicker inOrder;
    private @Nullable AnyOrderPicker retries;
    private boolean retriesGoFirst;
    private long reviewAtMillis;

    /** How many messages were leased when it first met the disk's reserve, or -1. */
    private long countBeforeReserve = -1;

    Pickers(PopServices services, ConsumerOffsets offsets, Task task) {
        this.services = services;
        this.offsets = offsets;
        this.task = task;
        this.anyOrder = new AnyOrderPicker(services, new Walks(offsets, false, task), task);
        this.inOrder = new InOrderPicker(services, new Walks(offsets, false, task), task);
    }

    /** The topic and the retries take turns at going first, so that neither starves. */
    Search fill(PopBatch batch, boolean byKey) {
        AnyOrderPicker retrying = openRetries();
        retriesGoFirst = !retriesGoFirst;
        Search search =
                retrying != null && retriesGoFirst ? retrying.fill(batch, PopRequest.ANY_PARTITION) : Search.AT_END;
        search = search.and(byKey ? inOrder.fill(batch) : anyOrder.fill(batch, batch.partition()));
        return retrying == null || retriesGoFirst ? search : search.and(retrying.fill(batch, PopRequest.ANY_PARTITION));
    }

    /**
     * Whether messages may be leased that never were. Each takes a little disk, and consumers that acknowledge nothing would
     * otherwise go through a whole backlog in the reserve.
     */
    boolean takesNew() {
        if (services.store().headroom() != Headroom.RESERVE) {
            countBeforeReserve = -1;
            return true;
        }
        long count = offsets.requireLeases().partitions().values().stream()
                .mapToLong(PartitionLeases::leasedCount)
                .sum();
        countBeforeReserve = countBeforeReserve < 0 ? count : countBeforeReserve;
        return count < countBeforeReserve + services.maxInReserve();
    }

    void leased(Lane lane, long untilMillis) {
        anyOrder.walks.leased(lane, untilMillis);
        inOrder.walks.leased(lane, untilMillis);
        if (retries != null) {
            retries.walks.leased(lane, untilMillis);
        }
    }

    void acknowledged(Receipt receipt) {
        if (!receipt.isRetry()) {
            inOrder.release(receipt.partition(), receipt.offset());
        }
    }

    /** Looks after damage, if that is due. */
    void review() {
        if (task.uptimeMillis() < reviewAtMillis) {
            return;
        }
        reviewAtMillis = task.uptimeMillis() + Task.RETRY_MILLIS;
        anyOrder.walks.review(services);
        inOrder.walks.review(services);
        inOrder.retryDamaged();
        if (retries != null && retries.walks.offsets.exists()) {
            retries.walks.review(services);
        }
    }

    void close() {
        inOrder.forget();
    }

    /**
     * Returns nothing while the members read the retry topic for themselves. If only some do, its partition may have fallen to
     * one that does not.
     */
    private @Nullable AnyOrderPicker openRetries() {
        ConsumerOffsets own = services.retriesOf(offsets.group());
        if (own == null
                || own.equals(offsets)
                || services.groups().coordinator().isReadByAll(own)) {
            return null;
        }
        services.groups().commits().recordHeldBack(own);
        if (retries == null || !retries.walks.offsets.equals(own)) {
            retries = new AnyOrderPicker(services, new Walks(own, true, task), task);
        }
        return retries;
    }
}
