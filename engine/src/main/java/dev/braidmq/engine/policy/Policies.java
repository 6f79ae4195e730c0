package dev.braidmq.engine.policy;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.MailboxChanges;
import dev.braidmq.engine.pattern.Literals;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyKeys;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The commands on policies, and the recording of their outcomes. The caller has checked that whoever asks may do so.
 */
public final class Policies {
    /** No policy adds more to a queue. */
    private static final long MAX_FOLLOWING_BYTES = 2048;

    /** Hears of the next settings of a mailbox that deduplicates, in the batch that records them. */
    public interface Listener {
        void changing(Mailbox mailbox, QueueSettings next);
    }

    private final Recorder recorder;
    private final MemoryBudget budget;
    private final PolicyTable policies;
    private final VhostTable vhosts;
    private final Dispatchers dispatchers;
    private final Listener listener;
    private final Scheduler scheduler;
    private final DestinationTable destinations;
    private final Map<Vhost, PolicyReview> reviews = new HashMap<>();

    public Policies(
            Recorder recorder,
            MemoryBudget budget,
            Scheduler scheduler,
            PolicyTable policies,
            DestinationTable destinations,
            Dispatchers dispatchers,
            Listener listener) {
        this.scheduler = scheduler;
        this.destinations = destinations;
        this.recorder = recorder;
        this.budget = budget;
        this.policies = policies;
        this.vhosts = destinations.vhosts();
        this.dispatchers = dispatchers;
        this.listener = listener;
    }

    public List<Policy> in(String vhost, Policy.Kind kind) {
        return policies.in(vhosts.require(vhost), kind);
    }

    public Policy get(String vhost, Policy.Kind kind, String name) {
        Policy policy = policies.find(vhosts.require(vhost), kind, name);
        if (policy == null) {
            throw Refusal.notFound("no " + kind.label() + " '" + name + "' in vhost '" + vhost + "'");
        }
        return policy;
    }
    /** Stores a policy, or refuses. The future says whether it is new, once it is in force. */
    public CompletableFuture<Boolean> set(String vhostName, Policy policy, Actor by) {
        Vhost vhost = vhosts.require(vhostName);
        Names.require("policy", policy.name());
        PolicyKeys.validate(policy);
        // A policy that makes queues expire is one way out of a full budget.
        budget.requireReserve(policies.priceOfSetting(vhost, policy.kind(), policy.name(), policy), "this policy");
        requireRoomToFollow(vhost, policy);
        Policy former = policies.find(vhost, policy.kind(), policy.name());
        recorder.requireRunning();
        recorder.record(new PolicyChanges.PolicySet(policies, vhost, policy));
        if (!policy.equals(former)) {
            by.in(vhostName).did(policy.toEvent());
        }
        return review(vhost, former == null ? List.of(policy) : List.of(former, policy))
                .thenApply(done -> former == null);
    }

    /** Deletes a policy, or refuses. The future completes once it is no longer in force. */
    public CompletableFuture<Void> delete(String vhostName, Policy.Kind kind, String name, Actor by) {
        Vhost vhost = vhosts.require(vhostName);
        Policy former = get(vhostName, kind, name);
        recorder.requireRunning();
        recorder.record(new PolicyChanges.PolicyDeleted(policies, vhost, kind, name));
        by.in(vhostName)
                .did((kind == Policy.Kind.OPERATOR ? Action.OPERATOR_POLICY_DELETE : Action.POLICY_DELETE).named(name));
        return review(vhost, List.of(former));
    }

    /** Records the settings of a new destination, in the batch that made it. */
    public void applyTo(Destination made) {
        policies.outcomes(made.vhost(), List.of(made)).forEach(this::record);
    }

    /** Changes a mailbox's arguments and the settings that follow, or refuses. The caller has checked the change. */
    public void changeRules(Mailbox mailbox, RuleChange change, Actor by) {
        Map<String, Value> arguments = change.appliedTo(mailbox.spec());
        if (!arguments.equals(mailbox.spec().arguments())) {
            if (!change.given().isEmpty()) {
                long mailboxes = 1L + mailbox.governed().size();
                budget.requireRoom(Sizes.of(change.given()) + mailboxes * MAX_FOLLOWING_BYTES, "these settings");
            }
            setArguments(mailbox, arguments);
            by.did(Action.CHANGE
                    .on(mailbox.address())
                    .with("arguments", mailbox.spec().ruleArguments(), name -> true));
        }
    }

    /** Records a mailbox's arguments, and the settings that follow, in one batch. */
    public void setArguments(Mailbox mailbox, Map<String, Value> arguments) {
        recorder.record(new MailboxChanges.ArgumentsSet(mailbox, arguments));
        applyTo(mailbox);
        reviewMailbox(mailbox);
        mailbox.governed().forEach(this::reviewMailbox);
    }

    /** Records the settings of many new destinations of one vhost, for a caller that knows which policies are in force on them. */
    public void applyTo(List<Destination> made, PolicyLookup inForce) {
        give(policies.outcomes(inForce, made));
    }

    /**
     * Brings up to date whatever some policies match, after they have been set, replaced or deleted. That may take many
     * turns, and the future completes on the engine thread.
     */
    public CompletableFuture<Void> review(Vhost vhost, List<Policy> changed) {
        return reviewOf(vhost)
                .ask(changed.stream().map(policy -> policy.pattern().literals()).toList());
    }

    /** Ends a vhost's review at once, before any client is served. */
    public void finishReview(Vhost vhost) {
        reviewOf(vhost).finish();
    }

    /**
     * Finishes at a start what a crash may have cut short. What has yet to get the settings of its own arguments gets them now,
     * and the rest is reviewed while clients are served.
     */
    public void resume(Vhost vhost) {
        List<Destination> unset = vhost.all(Destination.class).stream()
                .filter(one -> one.effective().isSameAs(EffectiveSettings.NONE)
                        && PolicyTable.changeOf(one, PolicyLookup.NONE) != null)
                .toList();
        give(policies.outcomes(vhost, unset));
        CompletableFuture<Void> unused = reviewOf(vhost).ask(List.of(Literals.NONE));
    }

    /** It looks at the queues only if there might be too many. */
    private void requireRoomToFollow(Vhost vhost, Policy policy) {
        if (policy.enlargesQueues() && !budget.hasReserve(MAX_FOLLOWING_BYTES * destinations.count())) {
            long bytes = vhost.all(Destination.class).stream()
                    .mapToLong(one -> one.priceOfFollowing(policy))
                    .sum();
            budget.requireReserve(bytes, "what this policy adds to its queues");
        }
    }

    private PolicyReview reviewOf(Vhost vhost) {
        return reviews.computeIfAbsent(
                vhost,
                absent -> new PolicyReview(
                        scheduler, destinations, policies, vhost, this::give, idle -> reviews.remove(vhost, idle)));
    }

    private void give(List<PolicyChanges.SettingsGiven> outcomes) {
        for (PolicyChanges.SettingsGiven outcome : outcomes) {
            recorder.boundary();
            record(outcome);
            for (Destination receiver : outcome.receivers()) {
                reviewMailbox(receiver);
                receiver.governed().forEach(this::reviewMailbox);
            }
        }
    }

    private void record(PolicyChanges.SettingsGiven outcome) {
        for (Destination receiver : outcome.receivers()) {
            if (receiver instanceof Mailbox mailbox && mailbox.deduplication() != null) {
                listener.changing(mailbox, outcome.settings().queue());
            }
        }
        recorder.record(outcome);
    }

    private void reviewMailbox(Destination changed) {
        if (changed instanceof Mailbox mailbox) {
            dispatchers.review(mailbox);
        }
    }
}
