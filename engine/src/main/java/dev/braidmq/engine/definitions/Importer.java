package dev.braidmq.engine.definitions;

import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Imports definitions. The caller has checked that whoever asks may do so. */
public final class Importer {
    /** After so many plans that other clients have outdated, the next is made without a pause. */
    private static final int MAX_SLICED_PLANS = 3;

    final Recorder recorder;
    private final MemoryBudget budget;
    final BrokerState state;
    final GroupServices groups;
    private final Scheduler scheduler;
    final AccessRules rules;
    private final Policies policies;
    private final LinkRunners links;
    private final Runnable reviewSessions;
    private @Nullable DeferredImport deferred;

    public Importer(
            Recorder recorder,
            MemoryBudget budget,
            Scheduler scheduler,
            BrokerState state,
            GroupServices groups,
            AccessRules rules,
            Policies policies,
            LinkRunners links,
            Runnable reviewSessions) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.budget = budget;
        this.state = state;
        this.groups = groups;
        this.rules = rules;
        this.policies = policies;
        this.links = links;
        this.reviewSessions = reviewSessions;
    }

    /**
     * Makes all that some definitions hold, or fails with a {@link Refusal} and makes none. A dry run only says what would
     * happen. The future completes on the engine thread, once the policies are in force.
     *
     * @param stopwatch runs each piece of the work at once, and may note that it was slow
     */
    public CompletableFuture<Definitions.Outcome> define(
            Definitions definitions, boolean dryRun, Executor stopwatch, Actor by) {
        recorder.requireRunning();
        Planning planning = new Planning(definitions, dryRun, stopwatch, by);
        planning.run();
        return planning.result;
    }

    /** Does the same without a pause. */
    public Definitions.Outcome defineAtOnce(Definitions definitions, Actor by) {
        return recordAtOnce(definitions, requireRoom(planAtOnce(definitions, by)), by);
    }

    /**
     * Imports for a start that serves no client yet. If what exists leaves no room, the operator must get in to delete some.
     * So only the vhosts, users and permissions are made, and the rest as soon as there is room.
     */
    public Definitions.Outcome defineAtStart(Definitions definitions, Actor by) {
        ImportPlan whole = planAtOnce(definitions, by);
        if (!budget.hasRoom(whole.memoryBytes()) && budget.couldHold(whole.memoryBytes())) {
            Definitions access = definitions.access();
            ImportPlan first = planAtOnce(access, by);
            if (budget.isSmall(first.memoryBytes())) {
                long restBytes = whole.memoryBytes() - first.memoryBytes();
                Definitions.Outcome outcome = recordAtOnce(access, first, by);
                deferred = new DeferredImport(scheduler, this, budget, definitions.withoutAccess(), restBytes, by);
                deferred.run();
                return outcome;
            }
        }
        return recordAtOnce(definitions, requireRoom(whole), by);
    }

    /** Says why the definitions given at the start are not all made, if they are not. */
    public @Nullable String problem() {
        return deferred == null ? null : deferred.problem();
    }

    private ImportPlan planAtOnce(Definitions definitions, Actor by) {
        recorder.requireRunning();
        rules.requireAdministratorAfter(definitions.users());
        Import whole = new Import(this, definitions, by);
        whole.advance(Slice.endless());
        return whole.finish(true);
    }

    private Definitions.Outcome recordAtOnce(Definitions definitions, ImportPlan plan, Actor by) {
        CompletableFuture<Void> unused = record(definitions, plan, by);
        plan.vhosts
                .keySet()
                .forEach(name -> policies.finishReview(state.vhosts().require(name)));
        return plan.outcome();
    }

    private ImportPlan requireRoom(ImportPlan plan) {
        budget.requireRoom(plan.memoryBytes(), "these definitions");
        return plan;
    }

    /** What is new has its settings on return, and the rest once the future completes. */
    private CompletableFuture<Void> record(Definitions definitions, ImportPlan plan, Actor by) {
        Map<String, PolicyLookup> inForce = new HashMap<>();
        plan.vhosts.forEach((name, planned) -> inForce.put(name, planned.policiesAfter()));
        rules.warnIfOpenedBy(definitions.users());
        recorder.beginCommand();
        long firstId = state.destinations().nextId();
        plan.run();
        if (!plan.outcome().changed().isEmpty()) {
            AuditEvent event = Action.IMPORT.event().with("in", String.join(",", plan.vhosts.keySet()));
            plan.outcome().changed().forEach(event::with);
            by.did(event);
        }
        Map<Vhost, List<Destination>> made = LongStream.range(
                        firstId, state.destinations().nextId())
                .mapToObj(state.destinations()::find)
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(Destination::vhost, LinkedHashMap::new, Collectors.toList()));
        plan.vhosts.keySet().forEach(name -> links.reviewAll(state.vhosts().require(name)));
        made.forEach((vhost, all) -> policies.applyTo(all, Objects.requireNonNull(inForce.get(vhost.name()))));
        reviewSessions.run();
        return CompletableFuture.allOf(plan.vhosts.entrySet().stream()
                .map(planned ->
                        policies.review(state.vhosts().require(planned.getKey()), planned.getValue().changedPolicies))
                .toArray(CompletableFuture[]::new));
    }

    /** Plans an import in slices, and then records it in one piece. */
    private final class Planning extends Task {
        final CompletableFuture<Definitions.Outcome> result = new CompletableFuture<>();

        private final Definitions definitions;
        private final boolean dryRun;
        private final Executor stopwatch;
        private final Actor by;
        private Import attempt;
        private int outdatedPlans;

        Planning(Definitions definitions, boolean dryRun, Executor stopwatch, Actor by) {
            super(scheduler);
            this.definitions = definitions;
            this.dryRun = dryRun;
            this.stopwatch = stopwatch;
            this.by = by;
            this.attempt = new Import(Importer.this, definitions, by);
        }

        @Override
        protected void run() {
            stopwatch.execute(this::work);
        }

        private void work() {
            ImportPlan plan;
            try {
                plan = beginPublishStep() ? advance() : null;
            } catch (RuntimeException refused) {
                result.completeExceptionally(refused);
                return;
            }
            if (plan != null) {
                CompletableFuture<Void> inForce = dryRun ? CompletableFuture.allOf() : record(definitions, plan, by);
                CompletableFuture<Void> unused = inForce.thenRun(() -> result.complete(plan.outcome()));
            }
        }

        /** Returns the plan once it is whole and up to date. Until then it arranges to run again. */
        private @Nullable ImportPlan advance() {
            Refusal refusal = null;
            try {
                if (!attempt.advance(outdatedPlans < MAX_SLICED_PLANS ? newSlice() : Slice.endless())) {
                    postpone();
                    return null;
                }
            } catch (Refusal refused) {
                refusal = refused;
            }
            if (attempt.isOutdated()) {
                outdatedPlans++;
                attempt = new Import(Importer.this, definitions, by);
                postpone();
                return null;
            }
            rules.requireAdministratorAfter(definitions.users());
            if (refusal != null) {
                throw refusal;
            }
            if (attempt.namesAClosedVhost()) {
                postpone();
                return null;
            }
            return requireRoom(attempt.finish(false));
        }
    }
}
