package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Deletes the exclusive queues of sessions that have closed, over some turns if they are very many. */
public final class AbandonedQueues extends Task {
    private final QueueDeletion deletion;
    private final ExclusiveQueues exclusive;

    /** Each is the set by which {@link ExclusiveQueues} knows a session. Sets that are equal for now are still different owners. */
    private final Set<Set<Queue>> closedOwners = Collections.newSetFromMap(new IdentityHashMap<>());

    private final ArrayDeque<Set<Queue>> line = new ArrayDeque<>();

    public AbandonedQueues(Scheduler scheduler, QueueDeletion deletion, ExclusiveQueues exclusive) {
        super(scheduler);
        this.deletion = deletion;
        this.exclusive = exclusive;
    }

    void deleteAll(Set<Queue> owned) {
        deleteSome(owned);
        if (!owned.isEmpty()) {
            closedOwners.add(owned);
            line.add(owned);
            postpone();
        }
    }

    /** Deletes a queue at once if it is waiting for that, so that its name can be used again. Returns whether it was. */
    boolean deleteIfAbandoned(Mailbox mailbox) {
        boolean isAbandoned = !line.isEmpty() && closedOwners.contains(exclusive.ownerOf(mailbox));
        if (isAbandoned) {
            deletion.delete((Queue) mailbox);
        }
        return isAbandoned;
    }

    @Override
    protected void run() {
        if (!line.isEmpty() && beginStep()) {
            deleteSome(line.element());
            if (line.element().isEmpty()) {
                closedOwners.remove(line.remove());
            }
            postpone();
        }
    }

    private void deleteSome(Set<Queue> owned) {
        for (Slice slice = Slice.counted(); !slice.isOver() && !owned.isEmpty(); slice.spend(Slice.DECISION)) {
            Queue queue = owned.iterator().next();
            if (queue.isDeleted()) {
                exclusive.forget(queue);
            } else {
                deletion.delete(queue);
            }
        }
    }
}
