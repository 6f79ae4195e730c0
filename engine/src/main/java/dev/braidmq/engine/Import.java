package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks definitions against the state, and then records them in one batch, so that neither a mistake nor a crash
 * leaves some of them made. Users, permissions and policies replace their namesakes. Nothing that holds or routes
 * messages does.
 */
final class Import {
    private final Core core;
    private final State state;
    private final ImportPlan plan;
    private final Set<String> users = new HashSet<>();

    /** Refuses definitions that cannot all be made. */
    Import(Core core, Definitions definitions) {
        this.core = core;
        this.state = core.state;
        this.plan = new ImportPlan(state);
        definitions.vhosts().forEach(this::planVhost);
        definitions.users().forEach(this::planUser);
        definitions.permissions().forEach(this::planPermission);
        definitions.policies().forEach(this::planPolicy);
        MailboxImport mailboxes = new MailboxImport(core, plan);
        mailboxes.plan(definitions.queues(), definitions.groups());
        new RoutingImport(core, plan, mailboxes).plan(definitions);
    }

    Definitions.Outcome outcome() {
        return plan.outcome();
    }

    void apply() {
        core.beginCommand();
        plan.run();
        plan.vhosts.forEach((name, planned) -> {
            LinkFeed.reviewAll(core, state.vhost(name));
            if (!planned.policies.isEmpty()) {
                state.vhost(name).mailboxes().forEach(core::review);
            }
        });
        core.accessVersion++;
        List.copyOf(core.sessions).forEach(Session::reviewAccess);
    }

    private void planVhost(Definitions.In<VhostSettings.Update> defined) {
        String name = defined.vhost();
        String subject = "vhost '" + name + "'";
        Administration.requireName("vhost", name);
        if (!plan.isFirst(subject, defined)) {
            return;
        }
        boolean isNew = !state.vhosts.containsKey(name);
        PlannedVhost vhost = new PlannedVhost(isNew ? new Vhost(name) : state.vhost(name));
        plan.vhosts.put(name, vhost);
        ImportPlan.check(subject, () -> vhost.settings = defined.thing().appliedTo(vhost.settings));
        VhostSettings settings = vhost.settings;
        int bytes = 8 * (ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), name))
                + plan.sizeOf(Map.of(), settings.toString());
        plan.add("vhosts", isNew || !settings.equals(vhost.current.settings), bytes, () -> {
            if (isNew) {
                core.record(new AccessChanges.VhostAdded(name));
                Exchanges.declareStandard(core, state.vhost(name));
            }
            core.record(new AccessChanges.VhostSet(state.vhost(name), settings));
        });
    }

    private void planUser(User user) {
        Administration.requireName("user", user.name());
        users.add(user.name());
        if (plan.isFirst("user '" + user.name() + "'", user)) {
            plan.add(
                    "users",
                    !user.equals(state.users.get(user.name())),
                    160 + plan.sizeOf(Map.of(), user.name(), user.tags().toString()),
                    () -> core.record(new AccessChanges.UserSet(user)));
        }
    }

    private void planPermission(Definitions.In<Permission> defined) {
        Permission granted = defined.thing();
        String subject = "the permissions of user '" + defined.name() + "'";
        Permission current =
                plan.vhost(defined.vhost(), subject).current.permissions.get(defined.name());
        if (!users.contains(defined.name()) && !state.users.containsKey(defined.name())) {
            throw Refusal.precondition(subject + ": there is no such user; add it to 'users'");
        }
        if (plan.isFirst("the entry for " + subject + " in vhost '" + defined.vhost() + "'", granted)) {
            plan.add(
                    "permissions",
                    !granted.equals(current),
                    plan.sizeOf(
                            Map.of(),
                            defined.vhost(),
                            defined.name(),
                            granted.configure().source(),
                            granted.write().source(),
                            granted.read().source()),
                    () -> core.record(
                            new AccessChanges.Granted(state.vhost(defined.vhost()), defined.name(), granted)));
        }
    }

    /** One that is stored already passes as it is, even with a key that a new one may not have. */
    private void planPolicy(Definitions.In<Policy> defined) {
        Policy policy = defined.thing();
        String subject = "policy '" + policy.name() + "'";
        String place = subject + " in vhost '" + defined.vhost() + "'";
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        Administration.requireName("policy", policy.name());
        if (!plan.isFirst(place, policy)) {
            return;
        }
        boolean changes = !policy.equals(vhost.current.policies.get(policy.name()));
        if (changes) {
            ImportPlan.check(subject, () -> PolicyKeys.validate(policy));
            vhost.policies.put(policy.name(), policy);
        }
        policy.ignoredKeys().forEach(key -> plan.skip("the key '" + key + "' of " + place, ImportPlan.NO_EFFECT));
        plan.add(
                "policies",
                changes,
                plan.sizeOf(
                        policy.definition(),
                        defined.vhost(),
                        policy.name(),
                        policy.pattern().source()),
                () -> core.record(new TopologyChanges.PolicySet(state.vhost(defined.vhost()), policy)));
    }
}
