package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which session each exclusive queue belongs to. Volatile, as those queues are gone after a restart. */
public final class ExclusiveQueues {
    /** A session is known by the set of the queues that it owns. */
    private final Map<Mailbox, Set<Queue>> owners = new HashMap<>();

    public boolean hasOwner(Mailbox queue) {
        return owners.containsKey(queue);
    }

    @Nullable
    Set<Queue> ownerOf(Mailbox queue) {
        return owners.get(queue);
    }

    void own(Queue queue, Set<Queue> owned) {
        owned.add(queue);
        owners.put(queue, owned);
    }

    void forget(Queue queue) {
        Set<Queue> owned = owners.remove(queue);
        if (owned != null) {
            owned.remove(queue);
        }
    }
}
