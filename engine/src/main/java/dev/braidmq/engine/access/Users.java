package dev.braidmq.engine.access;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The commands on users and permissions. The caller has checked that whoever asks may do so. What it takes away, it
 * takes from open sessions too. Each method that adds returns whether the thing is new.
 */
public final class Users {
    private final Recorder recorder;
    private final MemoryBudget budget;
    private final UserTable users;
    private final VhostTable vhosts;
    private final AccessRules rules;
    private final Runnable reviewSessions;

    public Users(
            Recorder recorder,
            MemoryBudget budget,
            UserTable users,
            VhostTable vhosts,
            AccessRules rules,
            Runnable reviewSessions) {
        this.recorder = recorder;
        this.budget = budget;
        this.users = users;
        this.vhosts = vhosts;
        this.rules = rules;
        this.reviewSessions = reviewSessions;
    }

    public List<User> all() {
        return List.copyOf(users.all());
    }

    public User get(String name) {
        User user = users.find(name);
        if (user == null) {
            throw Refusal.notFound("no user '" + name + "'");
        }
        return user;
    }

    public boolean set(User user, Actor by) {
        return set(user, limits(user.name()), by);
    }

    /** Does the same, and puts some limits in place of all that the user has. */
    public boolean set(User user, Limits limits, Actor by) {
        Names.require("user", user.name());
        rules.requireAdministratorAfter(List.of(user));
        budget.requireReserve(users.priceOfSetting(user) + users.priceOfSetting(user.name(), limits), "this user");
        rules.warnIfOpenedBy(List.of(user));
        User former = users.find(user.name());
        record(new UserChanges.UserSet(users, user));
        AccessEvents.userSet(by, former, user);
        recordLimits(user.name(), limits, by);
        return former == null;
    }

    public void delete(String name, Actor by) {
        rules.requireAdministratorAfter(List.of(new User(get(name).name(), null, List.of())));
        record(new UserChanges.UserDeleted(users, name));
        by.did(Action.USER_DELETE.named(name));
    }
    /** Deletes those of some users that exist, or refuses and deletes none. */
    public void deleteAll(List<String> names, Actor by) {
        List<User> going = names.stream()
                .distinct()
                .filter(name -> users.find(name) != null)
                .map(name -> new User(name, null, List.of()))
                .toList();
        rules.requireAdministratorAfter(going);
        recorder.requireRunning();
        going.forEach(user -> recorder.record(new UserChanges.UserDeleted(users, user.name())));
        going.forEach(user -> by.did(Action.USER_DELETE.named(user.name())));
        reviewSessions.run();
    }

    /** Returns a vhost's permissions by user name. */
    public Map<String, Permission> permissions(String vhost) {
        return users.permissions(vhosts.require(vhost));
    }

    public Permission permission(String vhost, String user) {
        Permission permission = users.permission(vhosts.require(vhost), user);
        if (permission == null) {
            throw Refusal.notFound("user '" + user + "' has no permissions in vhost '" + vhost + "'");
        }
        return permission;
    }

    public boolean grant(String vhostName, String user, Permission permission, Actor by) {
        Vhost vhost = vhosts.require(vhostName);
        Permission former = users.permission(vhost, get(user).name());
        budget.requireReserve(users.priceOfSetting(vhost, user, permission), "these permissions");
        record(new UserChanges.Granted(users, vhost, user, permission));
        AccessEvents.granted(by, vhostName, user, former, permission);
        return former == null;
    }

    public void revoke(String vhost, String user, Actor by) {
        permission(vhost, user);
        record(new UserChanges.Revoked(users, vhosts.require(vhost), user));
        by.in(vhost).did(Action.PERMISSION_DELETE.named(user));
    }

    public List<TopicGrant> topicGrants(String vhost) {
        return users.topicGrants(vhosts.require(vhost));
    }

    public List<TopicGrant> topicGrants(String vhost, String user) {
        return users.topicGrants(vhosts.require(vhost), get(user).name());
    }

    /** The exchange need not exist, and the permission outlasts it. Bindings that were made before it stay. */
    public boolean grantTopic(TopicGrant grant, Actor by) {
        Vhost vhost = vhosts.require(grant.vhost());
        String user = get(grant.user()).name();
        Names.require("topic exchange", grant.exchange());
        TopicPermission former = users.topicPermission(vhost, user, grant.exchange());
        budget.requireReserve(
                users.priceOfSetting(vhost, user, grant.exchange(), grant.permission()), "this topic permission");
        recorder.requireRunning();
        recorder.record(
                new RestrictionChanges.TopicPermissionSet(users, vhost, user, grant.exchange(), grant.permission()));
        AccessEvents.topicGranted(by, former, grant);
        return former == null;
    }

    /** Lets a user use any routing key again: on one exchange or, given none, on all in a vhost. */
    public void revokeTopics(String vhostName, String user, @Nullable String exchange, Actor by) {
        Vhost vhost = vhosts.require(vhostName);
        recorder.requireRunning();
        for (TopicGrant grant : topicGrants(vhostName, user)) {
            if (exchange == null || exchange.equals(grant.exchange())) {
                recorder.record(new RestrictionChanges.TopicPermissionSet(users, vhost, user, grant.exchange(), null));
                by.in(vhostName).did(Action.TOPIC_PERMISSION_DELETE.named(user).with("exchange", grant.exchange()));
            }
        }
    }

    /** Returns a user's limits. A name that no user has has none. */
    public Limits limits(String user) {
        return users.limits(user);
    }

    /** Returns the limits of those who have any, by user name. */
    public Map<String, Limits> allLimits() {
        return users.allLimits();
    }

    /** Puts some limits in place of all that a user has. What is open beyond them stays open. */
    public void setLimits(String user, Limits limits, Actor by) {
        budget.requireReserve(users.priceOfSetting(get(user).name(), limits), "these limits");
        recorder.requireRunning();
        recordLimits(user, limits, by);
    }

    private void recordLimits(String user, Limits limits, Actor by) {
        if (!limits.equals(limits(user))) {
            recorder.record(new RestrictionChanges.LimitsSet(users, user, limits));
            AccessEvents.limited(by, user, limits);
        }
    }

    /** Returns what someone who has logged in may do in a vhost, if anything. */
    public @Nullable Permission permissionOf(Principal principal, String vhost) {
        Token token = principal.token();
        return token == null
                ? users.permission(vhosts.require(vhost), principal.name())
                : token.scopes().permissionIn(vhost);
    }

    /** Returns the vhosts in which someone has permissions, by name. */
    public List<String> vhostsOf(Principal principal) {
        Token token = principal.token();
        if (token != null) {
            return vhosts.open().stream()
                    .map(Vhost::name)
                    .filter(token.scopes()::reach)
                    .toList();
        }
        return vhosts.open().stream()
                .filter(vhost -> principal.isAnonymous()
                        ? vhost.name().equals(Vhost.DEFAULT)
                        : users.permission(vhost, principal.name()) != null)
                .map(Vhost::name)
                .toList();
    }

    private void record(Change change) {
        recorder.requireRunning();
        recorder.record(change);
        reviewSessions.run();
    }
}
