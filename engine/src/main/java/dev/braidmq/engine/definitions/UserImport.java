package dev.braidmq.engine.definitions;

import dev.braidmq.engine.access.AccessEvents;
import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.RestrictionChanges;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.access.TopicPermission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.access.UserChanges;
import dev.braidmq.engine.access.UserTable;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Plans an import's users, with their limits and permissions, and notes where someone who exists may come to do more. */
final class UserImport {
    private final Recorder recorder;
    private final BrokerState state;
    private final UserTable users;
    private final AccessRules rules;
    private final ImportPlan plan;
    private final Actor by;
    private final Definitions definitions;
    private final Set<String> planned = new HashSet<>();

    UserImport(Importer importer, ImportPlan plan, Definitions definitions, Actor by) {
        this.recorder = importer.recorder;
        this.state = importer.state;
        this.users = state.users();
        this.rules = importer.rules;
        this.plan = plan;
        this.by = by;
        this.definitions = definitions;
    }

    void lineUpUsers() {
        plan.lineUp(definitions.users(), this::planUser);
        plan.lineUp(definitions.permissions(), this::planPermission);
    }

    /** These come after the exchanges that they name. */
    void lineUpTopicPermissions() {
        plan.lineUp(definitions.topicPermissions(), this::planTopicPermission);
    }

    private void planUser(User user) {
        String name = user.name();
        String subject = "user '" + name + "'";
        Names.require("user", name);
        planned.add(name);
        noteUser(name);
        if (!plan.isFirst(subject, user)) {
            return;
        }
        plan.premises.note(List.of("limits", name), () -> users.limits(name));
        User former = users.find(name);
        Limits limits = users.limits(name).with(definitions.userLimits().getOrDefault(name, Limits.NONE));
        boolean changesLimits = !limits.equals(users.limits(name));
        plan.noteRaised(subject, users.limits(name), limits);
        if (former != null && !former.tags().containsAll(user.tags())) {
            plan.note(subject, "the tags go from " + former.tags() + " to " + user.tags());
        }
        if (former != null && former.password() != null && user.password() == null) {
            plan.note(subject, "they had a password, and now have none");
        }
        if (rules.isOpenedBy(List.of(user))) {
            plan.note(subject, "the password is guest, so this host's clients no longer need credentials");
        }
        plan.takesMemory(users.priceOfSetting(user) + users.priceOfSetting(name, limits));
        plan.add(
                "users",
                !user.equals(former) || changesLimits,
                160
                        + plan.sizeOf(
                                limits.table(),
                                name,
                                changesLimits ? name : "",
                                user.tags().toString()),
                () -> {
                    AccessEvents.userSet(by, former, user);
                    recorder.record(new UserChanges.UserSet(users, user));
                    if (changesLimits) {
                        recorder.record(new RestrictionChanges.LimitsSet(users, name, limits));
                        AccessEvents.limited(by, name, limits);
                    }
                });
    }

    private void planPermission(Definitions.In<Permission> defined) {
        Permission granted = defined.thing();
        String user = defined.name();
        String subject = "the permissions of user '" + user + "'";
        String place = subject + " in vhost '" + defined.vhost() + "'";
        Vhost vhost = plan.vhost(defined.vhost(), subject).current();
        Permission current = users.permission(vhost, user);
        plan.premises.note(List.of("permission", vhost, user), () -> users.permission(vhost, user));
        requireUser(user, subject);
        if (!plan.isFirst("the entry for " + place, granted)) {
            return;
        }
        for (Right right : Right.values()) {
            if (current != null
                    && !current.grantsAll(right)
                    && !granted.patternOf(right).source().isEmpty()) {
                noteReplaced(
                        place,
                        right,
                        current.patternOf(right).source(),
                        granted.patternOf(right).source());
            }
        }
        plan.takesMemory(users.priceOfSetting(vhost, user, granted));
        plan.add(
                "permissions",
                !granted.equals(current),
                plan.sizeOf(
                        Map.of(),
                        defined.vhost(),
                        user,
                        granted.configure().source(),
                        granted.write().source(),
                        granted.read().source()),
                () -> {
                    AccessEvents.granted(by, defined.vhost(), user, current, granted);
                    recorder.record(
                            new UserChanges.Granted(users, state.vhosts().require(defined.vhost()), user, granted));
                });
    }

    private void planTopicPermission(TopicGrant grant) {
        TopicPermission granted = grant.permission();
        String user = grant.user();
        String exchange = grant.exchange();
        String subject = "the topic permission of user '" + user + "' for exchange '" + exchange + "'";
        String place = subject + " in vhost '" + grant.vhost() + "'";
        Vhost vhost = plan.vhost(grant.vhost(), subject).current();
        TopicPermission current = users.topicPermission(vhost, user, exchange);
        plan.premises.note(
                List.of("topic permission", vhost, user, exchange), () -> users.topicPermission(vhost, user, exchange));
        requireUser(user, subject);
        Refusal.naming(subject, () -> Names.require("topic exchange", exchange));
        if (!plan.isFirst(place, granted)) {
            return;
        }
        if (current != null) {
            noteReplaced(place, Right.WRITE, current.write(), granted.write());
            noteReplaced(place, Right.READ, current.read(), granted.read());
        }
        ExchangeSpec spec = plan.vhost(grant.vhost(), subject).exchange(exchange);
        if (spec == null || spec.type() != ExchangeType.TOPIC) {
            plan.note(place, "it restricts nothing until there is a topic exchange of that name");
        }
        plan.takesMemory(users.priceOfSetting(vhost, user, exchange, granted));
        plan.add(
                "topic_permissions",
                !granted.equals(current),
                plan.sizeOf(Map.of(), grant.vhost(), user, exchange, granted.write(), granted.read()),
                () -> {
                    AccessEvents.topicGranted(by, current, grant);
                    recorder.record(new RestrictionChanges.TopicPermissionSet(
                            users, state.vhosts().require(grant.vhost()), user, exchange, granted));
                });
    }

    /** Which of two patterns allows more cannot be told in general, so the operator is shown both. */
    private void noteReplaced(String place, Right right, String before, String after) {
        if (!before.equals(after)) {
            plan.note(place, right.name().toLowerCase(Locale.ROOT) + " goes from '" + before + "' to '" + after + "'");
        }
    }

    private void requireUser(String name, String subject) {
        noteUser(name);
        if (!planned.contains(name) && users.find(name) == null) {
            throw Refusal.precondition(subject + ": there is no such user; add it to 'users'");
        }
    }

    private void noteUser(String name) {
        plan.premises.note(List.of("user", name), () -> users.find(name));
    }
}
