package dev.braidmq.engine.definitions;

import dev.braidmq.engine.access.AccessEvents;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.access.UserChanges;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.policy.PolicyChanges;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyKeys;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostChanges;
import dev.braidmq.engine.vhost.VhostSettings;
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

    private final Recorder recorder;
    private final BrokerState state;
    private final Actor by;
    private final ImportPlan plan;
    private final RoutingImport routing;
    private final Set<String> users = new HashSet<>();

    Import(Importer importer, Definitions definitions, Actor by) {
        this.recorder = importer.recorder;
        this.state = importer.state;
        this.by = by;
        this.plan = new ImportPlan(state);
        plan.lineUp(definitions.vhosts(), this::planVhost);
        plan.lineUp(definitions.users(), this::planUser);
        plan.lineUp(definitions.permissions(), this::planPermission);
        plan.lineUp(definitions.policies(), this::planPolicy);
        MailboxImport mailboxes = new MailboxImport(importer, plan);
        mailboxes.lineUp(definitions);
        this.routing = new RoutingImport(importer, plan, mailboxes);
        routing.lineUp(definitions);
    }

    /** Plans for one slice, and returns whether all is planned. It refuses definitions that cannot all be made. */
    boolean advance(Slice slice) {
        return plan.advance(slice);
    }

    /** Whether other clients have changed what the plan, or its refusal, rests on. */
    boolean isOutdated() {
        return !plan.premises.hold();
    }

    /** Whether it must wait for a deleted vhost to be emptied, before it makes one of the same name. */
    boolean namesAClosedVhost() {
        return plan.vhosts.keySet().stream().anyMatch(name -> state.vhosts().findClosed(name) != null);
    }

    /** Returns the plan, or refuses it for a cycle. Any binding can close one, so that is checked as it is recorded. */
    ImportPlan finish() {
        routing.requireNoCycle();
        return plan;
    }

    private void planVhost(Definitions.In<VhostSettings.Update> defined) {
        String name = defined.vhost();
        String subject = "vhost '" + name + "'";
        Names.require("vhost", name);
        if (!plan.isFirst(subject, defined)) {
            return;
        }
        boolean isNew = state.vhosts().find(name) == null;
        PlannedVhost vhost = plan.planned(
                isNew
                        ? new Vhost(name, state.vhosts().ledger())
                        : state.vhosts().require(name));
        plan.vhosts.put(name, vhost);
        Refusal.naming(subject, () -> vhost.settings = defined.thing().appliedTo(vhost.settings));
        VhostSettings settings = vhost.settings;
        plan.takesMemory(Vhost.priceOf(name, settings)
                + (isNew ? StandardExchanges.memoryBytes() : -vhost.current().memoryBytes()));
        int bytes = 8 * (ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), name))
                + plan.sizeOf(Map.of(), settings.toString());
        plan.add("vhosts", isNew || !settings.equals(vhost.current().settings()), bytes, () -> {
            if (isNew) {
                recorder.record(new VhostChanges.Added(state.vhosts(), name));
                StandardExchanges.declare(
                        recorder, state.exchanges(), state.vhosts().require(name));
            }
            recorder.record(new VhostChanges.SettingsSet(state.vhosts().require(name), settings));
            by.in(name).did(settings.toEvent(isNew));
        });
    }

    private void planUser(User user) {
        Names.require("user", user.name());
        users.add(user.name());
        noteUser(user.name());
        if (plan.isFirst("user '" + user.name() + "'", user)) {
            plan.takesMemory(state.users().priceOfSetting(user));
            plan.add(
                    "users",
                    !user.equals(state.users().find(user.name())),
                    160 + plan.sizeOf(Map.of(), user.name(), user.tags().toString()),
                    () -> {
                        AccessEvents.userSet(by, state.users().find(user.name()), user);
                        recorder.record(new UserChanges.UserSet(state.users(), user));
                    });
        }
    }

    private void noteUser(String name) {
        plan.premises.note(List.of("user", name), () -> state.users().find(name));
    }

    private void planPermission(Definitions.In<Permission> defined) {
        Permission granted = defined.thing();
        String subject = "the permissions of user '" + defined.name() + "'";
        Vhost vhost = plan.vhost(defined.vhost(), subject).current();
        Permission current = state.users().permission(vhost, defined.name());
        noteUser(defined.name());
        plan.premises.note(
                List.of("permission", vhost, defined.name()),
                () -> state.users().permission(vhost, defined.name()));
        if (!users.contains(defined.name()) && state.users().find(defined.name()) == null) {
            throw Refusal.precondition(subject + ": there is no such user; add it to 'users'");
        }
        if (plan.isFirst("the entry for " + subject + " in vhost '" + defined.vhost() + "'", granted)) {
            plan.takesMemory(state.users()
                    .priceOfSetting(plan.vhost(defined.vhost(), subject).current(), defined.name(), granted));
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
                    () -> {
                        AccessEvents.granted(by, defined.vhost(), defined.name(), current, granted);
                        recorder.record(new UserChanges.Granted(
                                state.users(), state.vhosts().require(defined.vhost()), defined.name(), granted));
                    });
        }
    }

    /** One that is stored already passes as it is, even with a key that a new one may not have. */
    private void planPolicy(Definitions.In<Policy> defined) {
        Policy policy = defined.thing();
        String subject = "policy '" + policy.name() + "'";
        String place = subject + " in vhost '" + defined.vhost() + "'";
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        Names.require("policy", policy.name());
        if (!plan.isFirst(place, policy)) {
            return;
        }
        plan.premises.note(
                List.of("policy", vhost.current(), policy.name()),
                () -> state.policies().find(vhost.current(), policy.name()));
        Policy former = state.policies().find(vhost.current(), policy.name());
        boolean changes = !policy.equals(former);
        if (changes) {
            Refusal.naming(subject, () -> PolicyKeys.validate(policy));
            vhost.plan(policy, former);
        }
        policy.ignoredKeys().forEach(key -> plan.skip("the key '" + key + "' of " + place, ImportPlan.NO_EFFECT));
        plan.takesMemory(state.policies().priceOfSetting(vhost.current(), policy.name(), policy));
        plan.add(
                "policies",
                changes,
                plan.sizeOf(
                        policy.definition(),
                        defined.vhost(),
                        policy.name(),
                        policy.pattern().source()),
                () -> {
                    by.in(defined.vhost()).did(policy.toEvent());
                    recorder.record(new PolicyChanges.PolicySet(
                            state.policies(), state.vhosts().require(defined.vhost()), policy));
                });
    }
}
