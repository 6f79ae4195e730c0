package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.session.Session;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The callers of all connections. */
public final class Callers {
    private record Name(String vhost, String clientId) {}

    private final Set<Caller> all = new LinkedHashSet<>();
    private final Map<Name, Caller> named = new HashMap<>();

    void add(Caller caller) {
        all.add(caller);
    }

    void remove(Caller caller) {
        all.remove(caller);
        named.remove(nameOf(caller), caller);
    }

    /** A client that reconnects takes its id back, but no user takes another's, and with it their replies. */
    void rename(Caller caller, String clientId) {
        named.remove(nameOf(caller), caller);
        caller.clientId = clientId;
        named.merge(nameOf(caller), caller, (holder, same) -> holder.user.equals(caller.user) ? caller : holder);
    }

    List<Caller> all() {
        return List.copyOf(all);
    }

    public @Nullable Caller find(Session within, String clientId) {
        return named.get(new Name(within.vhostName(), clientId));
    }

    public List<Caller> producers(Session within, String group) {
        return all.stream()
                .filter(caller -> caller.session.vhostName().equals(within.vhostName()))
                .filter(caller -> caller.producerGroups.contains(group))
                .toList();
    }

    private static Name nameOf(Caller caller) {
        return new Name(caller.session.vhostName(), caller.clientId);
    }
}
