package dev.braidmq.engine.delivery;

import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.RandomNames;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The open {@link ReplyAddress}es. */
public final class ReplyAddresses {
    private final RandomNames names;

    private final Map<String, ReplyAddress> byName = new HashMap<>();

    public ReplyAddresses(RandomNames names) {
        this.names = names;
    }

    public ReplyAddress open(Vhost vhost, MemoryAccount memory, String prefix, Consumer consumer) {
        memory.requireRoom(Subscription.OWN_BYTES, "another consumer of replies");
        memory.add(Subscription.OWN_BYTES);
        ReplyAddress opened = new ReplyAddress(this, vhost, memory, names.next(prefix), consumer);
        byName.put(opened.name(), opened);
        return opened;
    }

    public @Nullable ReplyAddress find(Vhost vhost, String name) {
        ReplyAddress found = byName.get(name);
        return found != null && found.vhost.equals(vhost) ? found : null;
    }

    void remove(String name) {
        ReplyAddress removed = byName.remove(name);
        if (removed != null) {
            removed.memory.add(-Subscription.OWN_BYTES);
        }
    }
}
