package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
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

    /** Returns how much more memory it would take to store a user. */
    public long priceOfSetting(User user) {
        return priceOf(user) - priceOf(users.get(user.name()));
    }

    /** Does the same for a permission, or for none. */
    public long priceOfSetting(Vhost vhost, String user, @Nullable Permission permission) {
        return priceOf(user, permission) - priceOf(user, permission(vhost, user));
    }

    /** Does the same for a secret, which is none if it is empty. */
    long priceOfSecret(String user, String secret) {
        return priceOf(user, secret) - priceOf(user, secrets.getOrDefault(user, ""));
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
    public void countMemory(MemoryLedger.Tally tally) {
        users.values().forEach(user -> tally.add(MemoryLedger.Kind.USERS, priceOf(user)));
        secrets.forEach((user, secret) -> tally.add(MemoryLedger.Kind.USERS, priceOf(user, secret)));
        permissions
                .values()
                .forEach(byUser ->
                        byUser.forEach((user, granted) -> tally.add(MemoryLedger.Kind.USERS, priceOf(user, granted))));
    }

    @Override
    public void snapshot(Snapshot changes) {
        users.values().forEach(user -> changes.add(new UserChanges.UserSet(this, user)));
        secrets.forEach((user, secret) -> changes.add(new UserChanges.SecretSet(this, user, secret)));
        permissions.forEach((vhost, byUser) ->
                byUser.forEach((user, granted) -> changes.add(new UserChanges.Granted(this, vhost, user, granted))));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        permissions(vhost).keySet().forEach(user -> setPermission(vhost, user, null));
        permissions.remove(vhost);
        version++;
    }

    @Applies
    void put(User user) {
        count(priceOfSetting(user));
        users.put(user.name(), user);
        version++;
    }

    @Applies
    void delete(String name) {
        count(-priceOf(users.remove(name)));
        setSecret(name, "");
        permissions.values().forEach(byUser -> count(-priceOf(name, byUser.remove(name))));
        version++;
    }

    @Applies
    void setSecret(String user, String secret) {
        count(priceOfSecret(user, users.containsKey(user) ? secret : ""));
        secrets.remove(user);
        if (!secret.isEmpty() && users.containsKey(user)) {
            secrets.put(user, secret);
        }
    }

    @Applies
    void setPermission(Vhost vhost, String user, @Nullable Permission permission) {
        count(priceOfSetting(vhost, user, permission));
        permissions.computeIfAbsent(vhost, absent -> new TreeMap<>()).compute(user, (name, former) -> permission);
        version++;
    }

    @Applies
    private void count(long changeBytes) {
        vhosts.ledger().add(MemoryLedger.Kind.USERS, changeBytes);
    }

    /** The price of a password is the same for all, so that changing one is never refused. */
    private static long priceOf(@Nullable User user) {
        return user == null ? 0 : 384 + Sizes.of(user.name()) + Sizes.ofTexts(user.tags());
    }

    private static long priceOf(String user, String secret) {
        return secret.isEmpty() ? 0 : Sizes.ENTRY_BYTES + Sizes.of(user) + Sizes.of(secret);
    }

    private static long priceOf(String user, @Nullable Permission granted) {
        return granted == null
                ? 0
                : 2 * Sizes.ENTRY_BYTES
                        + Sizes.of(user)
                        + granted.configure().memoryBytes()
                        + granted.write().memoryBytes()
                        + granted.read().memoryBytes();
    }
}
