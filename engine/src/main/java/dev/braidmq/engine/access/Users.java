package dev.braidmq.engine.access;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.List;
import java.util.Map;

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
        Names.require("user", user.name());
        rules.requireAdministratorAfter(List.of(user));
        budget.requireReserve(users.priceOfSetting(user), "this user");
        rules.warnIfOpenedBy(List.of(user));
        User former = users.find(user.name());
        record(new UserChanges.UserSet(users, user));
        AccessEvents.userSet(by, former, user);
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
    /** Returns the vhosts in which someone has permissions, by name. */
    public List<String> vhostsOf(Principal principal) {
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
