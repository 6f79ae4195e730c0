package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.message.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Manages vhosts, users, permissions and policies. The caller has checked that whoever asks may do so. What it takes
 * away, it takes from open sessions too. Each method that adds returns whether the thing is new.
 */
public final class Administration {
    private static final int MAX_NAME_BYTES = 255;

    private final Core core;

    Administration(Core core) {
        this.core = core;
    }

    public List<String> vhosts() {
        return List.copyOf(core.state.vhosts.keySet());
    }

    public boolean addVhost(String name) {
        requireName("vhost", name);
        if (core.state.vhosts.containsKey(name)) {
            return false;
        }
        record(new AccessChanges.VhostAdded(name));
        Exchanges.declareStandard(core, core.state.vhost(name));
        return true;
    }

    /** Makes a vhost if need be, and changes what an update names. */
    public boolean setVhost(String name, VhostSettings.Update update) {
        VhostSettings settings =
                update.appliedTo(core.state.vhosts.containsKey(name) ? vhostSettings(name) : VhostSettings.NONE);
        boolean isNew = addVhost(name);
        if (!settings.equals(vhostSettings(name))) {
            record(new AccessChanges.VhostSet(vhost(name), settings));
        }
        return isNew;
    }

    public VhostSettings vhostSettings(String name) {
        return vhost(name).settings;
    }

    public void deleteVhost(String name) {
        Vhost vhost = vhost(name);
        List<Mailbox> mailboxes = vhost.mailboxes();
        changeAccess(new AccessChanges.VhostDeleted(vhost));
        mailboxes.forEach(Mailbox::closeFeed);
        if (vhost.undeliverable != null) {
            core.undeliverables.close(vhost.undeliverable);
        }
    }

    public List<User> users() {
        return List.copyOf(core.state.users.values());
    }

    public User user(String name) {
        User user = core.state.users.get(name);
        if (user == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no user '" + name + "'");
        }
        return user;
    }

    public boolean setUser(User user) {
        requireName("user", user.name());
        core.access.requireAdministratorAfter(List.of(user));
        core.access.warnIfOpenedBy(List.of(user));
        boolean isNew = !core.state.users.containsKey(user.name());
        changeAccess(new AccessChanges.UserSet(user));
        return isNew;
    }

    public void deleteUser(String name) {
        core.access.requireAdministratorAfter(List.of(new User(user(name).name(), null, List.of())));
        changeAccess(new AccessChanges.UserDeleted(name));
    }

    /** Returns a vhost's permissions by user name. */
    public Map<String, Permission> permissions(String vhost) {
        return new TreeMap<>(vhost(vhost).permissions);
    }

    public boolean grant(String vhostName, String userName, Permission permission) {
        Vhost vhost = vhost(vhostName);
        boolean isNew = !vhost.permissions.containsKey(user(userName).name());
        changeAccess(new AccessChanges.Granted(vhost, userName, permission));
        return isNew;
    }

    public Permission permission(String vhost, String user) {
        Permission permission = vhost(vhost).permissions.get(user);
        if (permission == null) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND, "user '" + user + "' has no permissions in vhost '" + vhost + "'");
        }
        return permission;
    }

    public void revoke(String vhost, String user) {
        permission(vhost, user);
        changeAccess(new AccessChanges.Revoked(vhost(vhost), user));
    }

    public List<Policy> policies(String vhost) {
        return List.copyOf(vhost(vhost).policies.values());
    }

    public boolean setPolicy(String vhostName, Policy policy) {
        Vhost vhost = vhost(vhostName);
        requireName("policy", policy.name());
        PolicyKeys.validate(policy);
        boolean isNew = !vhost.policies.containsKey(policy.name());
        changePolicies(vhost, new TopologyChanges.PolicySet(vhost, policy));
        return isNew;
    }

    public Policy policy(String vhost, String name) {
        Policy policy = vhost(vhost).policies.get(name);
        if (policy == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no policy '" + name + "' in vhost '" + vhost + "'");
        }
        return policy;
    }

    public void deletePolicy(String vhostName, String name) {
        Vhost vhost = vhost(vhostName);
        changePolicies(
                vhost,
                new TopologyChanges.PolicyDeleted(vhost, policy(vhostName, name).name()));
    }

    /** Makes all that some definitions hold, or refuses and makes none. A dry run only says what would happen. */
    public Definitions.Outcome define(Definitions definitions, boolean dryRun) {
        requireRunning();
        core.access.requireAdministratorAfter(definitions.users());
        Import planned = new Import(core, definitions);
        if (!dryRun) {
            core.access.warnIfOpenedBy(definitions.users());
            planned.apply();
            core.access.review(core.sessions);
        }
        return planned.outcome();
    }

    private Vhost vhost(String name) {
        Vhost vhost = core.state.vhosts.get(name);
        if (vhost == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "vhost " + name + " not found");
        }
        return vhost;
    }

    static void requireName(String kind, String name) {
        if (name.isEmpty() || Text.encode(name).length > MAX_NAME_BYTES) {
            throw Refusal.precondition("a " + kind + "'s name must have 1 to " + MAX_NAME_BYTES + " bytes");
        }
    }

    private void changeAccess(Change change) {
        record(change);
        core.accessVersion++;
        List.copyOf(core.sessions).forEach(Session::reviewAccess);
        core.access.review(core.sessions);
    }

    private void changePolicies(Vhost vhost, Change change) {
        record(change);
        vhost.mailboxes().forEach(core::review);
    }

    private void record(Change change) {
        requireRunning();
        core.record(change);
    }

    private void requireRunning() {
        if (core.stopping) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, Session.SHUTDOWN);
        }
    }
}
