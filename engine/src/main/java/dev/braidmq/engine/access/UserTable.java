package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All users, with their secrets and their permissions in each vhost. */
@Durable
public final class UserTable implements DurableState, VhostTable.Listener {
    private final VhostTable vhosts;
    private final Map<String, User> users = new TreeMap<>();

    /** What users sign requests with, by name. They are kept apart so that no account of a user can show one. */
    private final Map<String, String> secrets = new TreeMap<>();

    /** By vhost, and then by user name. */
    private final Map<Vhost, Map<String, Permission>> permissions = new LinkedHashMap<>();

    private long version;

    public UserTable(VhostTable vhosts) {
        this.vhosts = vhosts;
        vhosts.listen(this);
    }

    public @Nullable User find(String name) {
        return users.get(name);
    }
    /** Returns them in the order of their names. */
    public Collection<User> all() {
        return Collections.unmodifiableCollection(users.values());
    }
    /** Returns a vhost's permissions by user name. */
    public Map<String, Permission> permissions(Vhost vhost) {
        return new TreeMap<>(permissions.getOrDefault(vhost, Map.of()));
    }

    public @Nullable Permission permission(Vhost vhost, String user) {
        return permissions.getOrDefault(vhost, Map.of()).get(user);
    }
    /**
     * Returns a number that grows with each change to users or permissions, so that an answer can be kept until the
     * next.
     */
    public long version() {
        return version;
    }

    @Nullable
    String secret(String user) {
        return secrets.get(user);
    }

    @Override
    public void register(RecordTypes types) {
        UserChanges.register(types, this, vhosts);
    }

    @Override
    public void snapshot(List<Change> changes) {
        users.values().forEach(user -> changes.add(new UserChanges.UserSet(this, user)));
        secrets.forEach((user, secret) -> changes.add(new UserChanges.SecretSet(this, user, secret)));
        permissions.forEach((vhost, byUser) ->
                byUser.forEach((user, granted) -> changes.add(new UserChanges.Granted(this, vhost, user, granted))));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        permissions.remove(vhost);
        version++;
    }

    @Applies
    void put(User user) {
        users.put(user.name(), user);
        version++;
    }

    @Applies
    void delete(String name) {
        users.remove(name);
        secrets.remove(name);
        permissions.values().forEach(byUser -> byUser.remove(name));
        version++;
    }

    @Applies
    void setSecret(String user, String secret) {
        secrets.remove(user);
        if (!secret.isEmpty() && users.containsKey(user)) {
            secrets.put(user, secret);
        }
    }

    @Applies
    void setPermission(Vhost vhost, String user, @Nullable Permission permission) {
        permissions.computeIfAbsent(vhost, absent -> new TreeMap<>()).compute(user, (name, former) -> permission);
        version++;
    }
}
