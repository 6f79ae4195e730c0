package dev.braidmq.engine.definitions;

import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;

/** Imports definitions. The caller has checked that whoever asks may do so. */
public final class Importer {
    final Recorder recorder;
    final BrokerState state;
    final GroupServices groups;
    private final AccessRules rules;
    private final Policies policies;
    private final LinkRunners links;
    private final Runnable reviewSessions;

    public Importer(
            Recorder recorder,
            BrokerState state,
            GroupServices groups,
            AccessRules rules,
            Policies policies,
            LinkRunners links,
            Runnable reviewSessions) {
        this.recorder = recorder;
        this.state = state;
        this.groups = groups;
        this.rules = rules;
        this.policies = policies;
        this.links = links;
        this.reviewSessions = reviewSessions;
    }

    /** Makes all that some definitions hold, or refuses and makes none. A dry run only says what would happen. */
    public Definitions.Outcome define(Definitions definitions, boolean dryRun) {
        recorder.requireRunning();
        rules.requireAdministratorAfter(definitions.users());
        ImportPlan plan = new Import(this, definitions).plan();
        if (!dryRun) {
            rules.warnIfOpenedBy(definitions.users());
            recorder.beginCommand();
            plan.run();
            List<Vhost> changed =
                    plan.vhosts.keySet().stream().map(state.vhosts()::require).toList();
            changed.forEach(links::reviewAll);
            changed.forEach(policies::applyTo);
            reviewSessions.run();
        }
        return plan.outcome();
    }
}
