package dev.braidmq.engine.definitions;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.keyspace.events.NotificationTable;
import dev.braidmq.engine.policy.PolicyChanges;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyKeys;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostChanges;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.List;
import java.util.Map;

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

    Import(Importer importer, Definitions definitions, Actor by) {
        this.recorder = importer.recorder;
        this.state = importer.state;
        this.by = by;
        this.plan = new ImportPlan(state);
        plan.lineUp(definitions.vhosts(), this::planVhost);
        plan.lineUp(definitions.vhostLimits(), this::planLimits);
        plan.lineUp(definitions.notifications(), this::planNotifications);
        UserImport users = new UserImport(importer, plan, definitions, by);
        users.lineUpUsers();
        plan.lineUp(definitions.policies(), this::planPolicy);
        MailboxImport mailboxes = new MailboxImport(importer, plan);
        mailboxes.lineUp(definitions);
        this.routing = new RoutingImport(importer, plan, mailboxes);
        routing.lineUp(definitions);
        users.lineUpTopicPermissions();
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

    /** Returns the plan, or refuses it for a cycle or a limit. Any client can change those, so they are checked as it is recorded. */
    ImportPlan finish(boolean isStart) {
        routing.requireNoCycle();
        plan.vhosts.forEach((name, vhost) -> checkQueueLimit(name, vhost, isStart));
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
        vhost.bringsLimits = defined.thing().limits() != null;
        plan.noteRaised(subject, vhost.current().settings().limits(), settings.limits());
        if (vhost.current().settings().isProtected() && !settings.isProtected()) {
            plan.note(subject, "it is no longer protected from deletion");
        }
        plan.takesMemory(Vhost.priceOf(name, settings)
                + (isNew
                        ? StandardExchanges.memoryBytes(name)
                        : -vhost.current().memoryBytes()));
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

    private void planLimits(Definitions.In<Limits> defined) {
        String name = defined.vhost();
        PlannedVhost vhost = plan.vhost(name, "the limits");
        boolean changes = !vhost.settings.limits().equals(defined.thing());
        VhostSettings settings = VhostSettings.Update.ofLimits(defined.thing()).appliedTo(vhost.settings);
        plan.noteRaised("vhost '" + name + "'", vhost.settings.limits(), settings.limits());
        vhost.settings = settings;
        vhost.bringsLimits = true;
        plan.add("vhost_limits", changes, plan.sizeOf(Map.of(), name, settings.toString()), () -> {
            recorder.record(new VhostChanges.SettingsSet(state.vhosts().require(name), settings));
            by.in(name).did(settings.toEvent(false));
        });
    }

    private void planNotifications(Definitions.In<EventClasses> defined) {
        String name = defined.vhost();
        EventClasses classes = defined.thing();
        plan.vhost(name, "the keyspace notifications");
        if (!plan.isFirst("notify_keyspace_events of vhost '" + name + "'", classes)) {
            return;
        }
        NotificationTable table = state.notifications();
        plan.premises.note(List.of("notifications", name), () -> table.classesOf(name));
        plan.add(
                "redis_settings",
                !classes.equals(table.classesOf(name)),
                plan.sizeOf(Map.of(), name, classes.toString()),
                () -> {
                    recorder.record(table.settingOf(name, classes));
                    by.in(name).did(Action.CONFIG_SET.event().with("notify_keyspace_events", classes.toString()));
                });
    }

    /**
     * A limit that was there before refuses the import. One that it brings does not, since a vhost may have been given
     * a limit below what it had. Nor does any at a start, which a tenant could then prevent by filling their vhost.
     */
    private void checkQueueLimit(String name, PlannedVhost vhost, boolean isStart) {
        long limit = vhost.settings.limits().of(Limit.MAX_QUEUES);
        long added = vhost.newQueueCount();
        long total = vhost.current().queueCount() + added;
        if (added == 0 || total <= limit) {
            return;
        } else if (!vhost.bringsLimits && !isStart) {
            throw new Refusal(
                    Refusal.Kind.LIMIT_REACHED,
                    "vhost '" + name + "' would have " + total + " queues, and its max-queues is " + limit
                            + "; raise that first");
        }
        plan.note(
                "vhost '" + name + "'",
                "it has " + total + " queues and a max-queues of " + limit + ", so clients can declare no more");
    }

    /** One that is stored already passes as it is, even with a key that a new one may not have. */
    private void planPolicy(Definitions.In<Policy> defined) {
        Policy policy = defined.thing();
        Policy.Kind kind = policy.kind();
        String subject = kind.label() + " '" + policy.name() + "'";
        String place = subject + " in vhost '" + defined.vhost() + "'";
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        Names.require("policy", policy.name());
        if (!plan.isFirst(place, policy)) {
            return;
        }
        plan.premises.note(
                List.of(kind, vhost.current(), policy.name()),
                () -> state.policies().find(vhost.current(), kind, policy.name()));
        Policy former = state.policies().find(vhost.current(), kind, policy.name());
        boolean changes = !policy.equals(former);
        if (changes) {
            Refusal.naming(subject, () -> PolicyKeys.validate(policy));
            vhost.plan(policy, former);
        }
        if (changes && kind == Policy.Kind.OPERATOR && former != null) {
            plan.note(place, "it replaces a different one, whose limits no longer hold");
        }
        policy.ignoredKeys().forEach(key -> plan.skip("the key '" + key + "' of " + place, ImportPlan.NO_EFFECT));
        plan.takesMemory(state.policies().priceOfSetting(vhost.current(), kind, policy.name(), policy));
        plan.add(
                kind == Policy.Kind.OPERATOR ? "operator_policies" : "policies",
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
