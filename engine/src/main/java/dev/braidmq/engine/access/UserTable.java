package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All users, with their secrets, their limits, and their permissions in each vhost. */
@Durable
public final class UserTable implements DurableState, VhostTable.Listener {
    private final VhostTable vhosts;
    private final Map<String, User> users = new TreeMap<>();

    /** What users sign requests with, by name. They are kept apart so that no account of a user can show one. */
    private final Map<String, String> secrets = new TreeMap<>();

    /** By vhost, and then by user name. */
    private final Map<Vhost, Map<String, Permission>> permissions = new LinkedHashMap<>();

    /** By vhost, then by user name, and then by exchange. None of these maps is empty. */
    private final Map<Vhost, Map<String, Map<String, TopicGrant>>> topicGrants = new LinkedHashMap<>();

    /** By user name, for those who have any. */
    private final Map<String, Limits> limits = new TreeMap<>();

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
    /** Returns a vhost's topic permissions, by user and then by exchange. */
    public List<TopicGrant> topicGrants(Vhost vhost) {
        return topicGrants.getOrDefault(vhost, Map.of()).values().stream()
                .flatMap(byExchange -> byExchange.values().stream())
                .toList();
    }

    /** Returns one user's, by exchange. */
    public List<TopicGrant> topicGrants(Vhost vhost, String user) {
        return List.copyOf(topicGrantsByExchange(vhost, user).values());
    }

    public @Nullable TopicPermission topicPermission(Vhost vhost, String user, String exchange) {
        TopicGrant grant = topicGrantsByExchange(vhost, user).get(exchange);
        return grant == null ? null : grant.permission();
    }

    public Limits limits(String user) {
        return limits.getOrDefault(user, Limits.NONE);
    }

    /** Returns the limits of those who have any, by user name. */
    public Map<String, Limits> allLimits() {
        return new TreeMap<>(limits);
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

    /** Does the same for a topic permission, or for none. */
    public long priceOfSetting(Vhost vhost, String user, String exchange, @Nullable TopicPermission permission) {
        TopicGrant former = topicGrantsByExchange(vhost, user).get(exchange);
        return (permission == null ? 0 : new TopicGrant(vhost.name(), user, exchange, permission).memoryBytes())
                - (former == null ? 0 : former.memoryBytes());
    }

    /** Does the same for a user's limits. */
    public long priceOfSetting(String user, Limits next) {
        return priceOf(user, next) - priceOf(user, limits(user));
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
        RestrictionChanges.register(types, this, vhosts);
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        users.values().forEach(user -> tally.add(MemoryLedger.Kind.USERS, priceOf(user)));
        secrets.forEach((user, secret) -> tally.add(MemoryLedger.Kind.USERS, priceOf(user, secret)));
        limits.forEach((user, own) -> tally.add(MemoryLedger.Kind.USERS, priceOf(user, own)));
        topicGrants
                .keySet()
                .forEach(vhost ->
                        topicGrants(vhost).forEach(grant -> tally.add(MemoryLedger.Kind.USERS, grant.memoryBytes())));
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
        limits.forEach((user, own) -> changes.add(new RestrictionChanges.LimitsSet(this, user, own)));
        for (Vhost vhost : topicGrants.keySet()) {
            topicGrants(vhost)
                    .forEach(grant -> changes.add(new RestrictionChanges.TopicPermissionSet(
                            this, vhost, grant.user(), grant.exchange(), grant.permission())));
        }
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        permissions(vhost).keySet().forEach(user -> setPermission(vhost, user, null));
        permissions.remove(vhost);
        topicGrants(vhost).forEach(grant -> setTopicPermission(vhost, grant.user(), grant.exchange(), null));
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
        setLimits(name, Limits.NONE);
        for (Vhost vhost : List.copyOf(topicGrants.keySet())) {
            topicGrants(vhost, name).forEach(grant -> setTopicPermission(vhost, name, grant.exchange(), null));
        }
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
    void setTopicPermission(Vhost vhost, String user, String exchange, @Nullable TopicPermission permission) {
        count(priceOfSetting(vhost, user, exchange, permission));
        Map<String, Map<String, TopicGrant>> byUser = topicGrants.computeIfAbsent(vhost, absent -> new TreeMap<>());
        byUser.computeIfAbsent(user, absent -> new TreeMap<>())
                .compute(
                        exchange,
                        (name, former) ->
                                permission == null ? null : new TopicGrant(vhost.name(), user, exchange, permission));
        byUser.remove(user, Map.of());
        topicGrants.remove(vhost, Map.of());
        version++;
    }

    @Applies
    void setLimits(String user, Limits next) {
        count(priceOfSetting(user, next));
        limits.compute(user, (name, former) -> next.isEmpty() ? null : next);
    }

    private Map<String, TopicGrant> topicGrantsByExchange(Vhost vhost, String user) {
        return topicGrants.getOrDefault(vhost, Map.of()).getOrDefault(user, Map.of());
    }

    @Applies
    private void count(long changeBytes) {
        vhosts.ledger().add(MemoryLedger.Kind.USERS, changeBytes);
    }

    /** The price of a password is the same for all, so that changing one is never refused. */
    private static long priceOf(@Nullable User user) {
        return user == null ? 0 : 384 + Sizes.of(user.name()) + Sizes.ofTexts(user.tags());
    }

    private static long priceOf(String user, Limits own) {
        return own.isEmpty() ? 0 : Limits.BYTES + Sizes.of(user);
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
