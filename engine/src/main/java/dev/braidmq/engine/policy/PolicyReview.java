package dev.braidmq.engine.policy;

import dev.braidmq.engine.pattern.Literals;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings the settings of one vhost's destinations up to date in slices, after its policies have changed. Only a destination
 * that the old or the new pattern of a policy may match is weighed again.
 */
final class PolicyReview extends Task {
    /** With more changed patterns than this, it is cheaper to weigh every destination once. */
    private static final int MAX_PATTERNS = 16;

    /** How long the sorted names are kept for the next change. */
    private static final long KEEP_MILLIS = 10_000;

    /** The changes that came while the round before was under way. */
    private static final class Round {
        final Set<Literals> asked = new LinkedHashSet<>();
        final CompletableFuture<Void> done = new CompletableFuture<>();
        List<Literals> patterns = List.of();

        /** The next run of names to go through, counted through all the patterns. */
        int position;

        Literals pattern = Literals.NONE;
        Iterator<Destination> candidates = Collections.emptyIterator();
    }

    private final DestinationTable destinations;
    private final PolicyTable policies;
    private final Vhost vhost;
    private final Consumer<List<PolicyChanges.SettingsGiven>> give;
    private final Consumer<PolicyReview> onIdle;
    private final SortedNames names;

    private @Nullable Round current;
    private @Nullable Round next;
    private long lastUsedMillis;

    PolicyReview(
            Scheduler scheduler,
            DestinationTable destinations,
            PolicyTable policies,
            Vhost vhost,
            Consumer<List<PolicyChanges.SettingsGiven>> give,
            Consumer<PolicyReview> onIdle) {
        super(scheduler);
        this.destinations = destinations;
        this.policies = policies;
        this.vhost = vhost;
        this.give = give;
        this.onIdle = onIdle;
        this.names = new SortedNames(destinations, vhost);
    }

    /** Completes once what some patterns may match is up to date, and all that was asked for earlier. */
    CompletableFuture<Void> ask(Collection<Literals> patterns) {
        Round round = next != null ? next : new Round();
        next = round;
        for (Literals pattern : patterns) {
            round.asked.add(round.asked.size() < MAX_PATTERNS ? pattern : Literals.NONE);
        }
        CompletableFuture<Void> done = round.done.copy();
        if (current == null) {
            run();
        }
        return done;
    }

    /** Does all that has been asked for, however long that takes. */
    void finish() {
        while (current != null || next != null) {
            work(Slice.endless());
        }
    }

    @Override
    protected void run() {
        if (current != null || next != null) {
            if (beginStep()) {
                work(newSlice());
            }
        } else if (uptimeMillis() < lastUsedMillis + KEEP_MILLIS) {
            wakeAfter(lastUsedMillis + KEEP_MILLIS - uptimeMillis());
        } else {
            cancelAlarm();
            onIdle.accept(this);
        }
    }

    private void work(Slice slice) {
        Round round = current != null ? current : begin();
        PolicyLookup lookup = policies.indexOf(vhost);
        Map<Destination, EffectiveSettings> changes = new LinkedHashMap<>();
        while (!slice.isOver() && hasMore(round)) {
            if (!round.candidates.hasNext()) {
                round.pattern = round.patterns.get(round.position / names.runCount());
                round.candidates = names.narrow(round.position++ % names.runCount(), round.pattern.prefix(), slice)
                        .iterator();
                continue;
            }
            Destination listed = round.candidates.next();
            // Another may have taken its place and its id.
            Destination one = listed.isDeleted() ? destinations.find(listed.id()) : listed;
            slice.spend(1);
            if (one != null && round.pattern.areIn(one.name())) {
                slice.spend(Slice.DECISION);
                changes.compute(one, (key, none) -> PolicyTable.changeOf(one, lookup));
            }
        }
        give.accept(policies.grouped(List.copyOf(changes.keySet()), changes::get));
        current = hasMore(round) ? round : null;
        lastUsedMillis = uptimeMillis();
        if (current != null || next != null) {
            postpone();
        } else {
            wakeAfter(KEEP_MILLIS);
        }
        if (current == null) {
            round.done.complete(null);
        }
    }

    private Round begin() {
        Round round = Objects.requireNonNull(next);
        next = null;
        round.patterns = round.asked.contains(Literals.NONE) ? List.of(Literals.NONE) : List.copyOf(round.asked);
        if (!round.patterns.isEmpty()) {
            names.catchUp();
        }
        return round;
    }

    private boolean hasMore(Round round) {
        return round.candidates.hasNext() || round.position < round.patterns.size() * names.runCount();
    }
}
