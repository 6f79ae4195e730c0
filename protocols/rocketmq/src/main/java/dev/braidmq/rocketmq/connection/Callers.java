package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.access.Permission.Right;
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

    /** Describes a vhost's producers by group. A user who may not read everything there sees only their own. */
    public ObjectNode describeProducers(Caller asker) {
        boolean seesAll = asker.session.rights().mayOnAll(Right.READ);
        ObjectNode groups = Json.object();
        for (Caller caller : all) {
            if (caller.session.vhostName().equals(asker.session.vhostName())
                    && (seesAll || caller.user.equals(asker.user))) {
                ObjectNode producer = caller.describeProducer();
                caller.producerGroups.forEach(
                        group -> groups.withArrayProperty(group).add(producer));
            }
        }
        return groups;
    }

    private static Name nameOf(Caller caller) {
        return new Name(caller.session.vhostName(), caller.clientId);
    }
}
