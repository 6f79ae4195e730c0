package dev.braidmq.engine.group;

import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Sizes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Which client of a group has each partition to itself. A lock outlasts its connection, until it expires. Volatile. */
public final class PartitionLocks extends Task {
    private static final long LOCK_MILLIS = 60_000;
    private static final int LOCK_BYTES = 160;

    private record Place(Group group, long sequenceId) {}

    private record Lock(String clientId, long untilMillis) {}

    private final MemoryBudget budget;
    private final MemoryAccount memory;

    /** In the order that they expire. */
    private final Map<Place, Lock> locks = new LinkedHashMap<>();

    private final Map<Group, Integer> counts = new HashMap<>();

    public PartitionLocks(Scheduler scheduler, MemoryBudget budget) {
        super(scheduler);
        this.budget = budget;
        this.memory = budget.openOwnAccount();
    }

    /** Takes or renews a lock, unless another client has it. */
    boolean lock(Group group, long sequenceId, String clientId) {
        expire();
        Place place = new Place(group, sequenceId);
        Lock held = locks.get(place);
        if (held == null) {
            budget.requireReserve(priceOf(clientId), "another lock");
        } else if (!held.clientId.equals(clientId)) {
            return false;
        }
        remove(place);
        locks.put(place, new Lock(clientId, uptimeMillis() + LOCK_MILLIS));
        counts.merge(group, 1, Integer::sum);
        memory.add(priceOf(clientId));
        wakeAfter(LOCK_MILLIS);
        return true;
    }

    void unlock(Group group, long sequenceId, String clientId) {
        Place place = new Place(group, sequenceId);
        Lock held = locks.get(place);
        if (held != null && held.clientId.equals(clientId)) {
            remove(place);
        }
    }

    boolean hasAny(Group group) {
        expire();
        return counts.containsKey(group);
    }

    @Override
    protected void run() {
        expire();
        if (!locks.isEmpty()) {
            wakeAfter(LOCK_MILLIS);
        }
    }

    private void expire() {
        while (!locks.isEmpty() && locks.values().iterator().next().untilMillis <= uptimeMillis()) {
            remove(locks.keySet().iterator().next());
        }
    }

    private void remove(Place place) {
        Lock removed = locks.remove(place);
        if (removed != null) {
            counts.computeIfPresent(place.group, (group, count) -> count == 1 ? null : count - 1);
            memory.add(-priceOf(removed.clientId));
        }
    }

    private static long priceOf(String clientId) {
        return LOCK_BYTES + Sizes.of(clientId);
    }
}
