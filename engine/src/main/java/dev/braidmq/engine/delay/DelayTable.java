package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.index.Entry;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Timers}, where each leads, and how many lead to each destination.
 *
 * <p>A timer names its target by an id, which is the target's own unless that has disowned its earlier timers. A
 * delayed exchange that goes by itself, at a restart or with its last binding, leaves an <i>orphan</i>. Its messages
 * are routed when they come due by whichever exchange then has the name.
 */
@Durable
public final class DelayTable implements DurableState, VhostTable.Listener, DestinationTable.Listener {
    final Timers timers;
    private final DestinationTable destinations;

    /** Only for the targets that have any timers. */
    private final Map<Destination, Delayed> counts = new LinkedHashMap<>();

    /** The sums of those. */
    private long countedTimers;

    private long countedBytes;

    private long abandonments;

    // For the targets that have disowned timers.
    private final Map<Destination, Long> timerIds = new LinkedHashMap<>();
    private final Map<Long, Destination> byTimerId = new HashMap<>();

    private final Map<Long, Destination> orphans = new LinkedHashMap<>();

    public DelayTable(DestinationTable destinations) {
        this.destinations = destinations;
        this.timers = new Timers(destinations.index());
        destinations.listen(this);
        destinations.vhosts().listen(this);
    }
    /**
     * Returns how many messages wait on timers that lead to a destination. For an exchange that includes its orphans'.
     */
    public long countFor(Destination target) {
        long count = heldFor(target).count();
        for (Destination orphan : target.kind() == Address.Kind.EXCHANGE ? orphans.values() : List.<Destination>of()) {
            count += isNamesake(orphan, target) ? heldFor(orphan).count() : 0;
        }
        return count;
    }
    /** Returns what waits for a destination, leaving out an exchange's orphans. */
    public Delayed heldFor(Destination target) {
        return counts.getOrDefault(target, Delayed.NONE);
    }

    /** Returns the destinations and orphans that have any timers. */
    public List<Destination> targets() {
        return List.copyOf(counts.keySet());
    }

    /** Returns the exchange that has a name, if there is one, and the orphans that had it. */
    public List<Destination> exchangesNamed(Vhost vhost, String name) {
        return Stream.concat(
                        Stream.ofNullable(vhost.find(Address.Kind.EXCHANGE, name)), orphansOf(vhost, name).stream())
                .toList();
    }

    /** Returns where a timer leads, if anywhere. */
    public @Nullable Destination destinationOf(Entry timer) {
        return targetOf(Timers.targetOf(timer.tag()));
    }

    /** Returns the orphans that had a name. */
    public List<Destination> orphansOf(Vhost vhost, String name) {
        return orphans.values().stream()
                .filter(orphan -> orphan.vhost().equals(vhost) && orphan.name().equals(name))
                .toList();
    }

    /** Returns the timers that lead nowhere, and are yet to be swept. */
    public Delayed abandoned() {
        long bodyBytes = timers.buckets().stream()
                .mapToLong(bucket -> bucket.sequence().bodyBytes())
                .sum();
        return new Delayed(size(), bodyBytes).plus(-countedTimers, -countedBytes);
    }

    /** Returns a number that grows whenever timers are abandoned. */
    long abandonments() {
        return abandonments;
    }

    /** Returns how many timers there are. */
    public long size() {
        return timers.buckets().stream()
                .mapToLong(bucket -> bucket.sequence().size())
                .sum();
    }
    /** Returns the record after which none of the timers that lead to a destination so far will bring its message. */
    public Change disownment(Destination target) {
        return new DelayChanges.TimersDisowned(this, target, destinations.nextId());
    }

    long timerIdOf(Destination target) {
        return timerIds.getOrDefault(target, target.id());
    }
    /** Returns where the timers that name an id lead, if anywhere. */
    @Nullable
    Destination targetOf(long timerId) {
        Destination target = destinations.find(timerId);
        if (target == null) {
            return byTimerId.getOrDefault(timerId, orphans.get(timerId));
        }
        return target.takesDelays() && !timerIds.containsKey(target) ? target : null;
    }

    long nextId() {
        return destinations.nextId();
    }

    @Override
    public void register(RecordTypes types) {
        DelayChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        timerIds.forEach((target, id) -> changes.add(new DelayChanges.TimersDisowned(this, target, id)));
        counts.forEach((target, held) -> {
            changes.add(
                    orphans.containsKey(target.id())
                            ? new DelayChanges.OrphanRestored(
                                    this, target.id(), target.vhost(), target.name(), held.count())
                            : new DelayChanges.DelaysCounted(this, target, held.count()));
            if (held.bodyBytes() > 0) {
                changes.add(new DelayChanges.DelaysMeasured(this, timerIdOf(target), held.bodyBytes()));
            }
        });
        timers.buckets().forEach(bucket -> changes.add(new DelayChanges.BucketAdded(this, bucket.id(), bucket.slot())));
    }

    @Override
    public void checkInvariants() {
        counts.forEach((target, held) -> Invariants.require(
                held.count() > 0 && target.equals(targetOf(timerIdOf(target))),
                "timers are counted only for where they lead",
                target::describe));
        Invariants.require(
                counts.values().stream().mapToLong(Delayed::count).sum() == countedTimers
                        && counts.values().stream()
                                        .mapToLong(Delayed::bodyBytes)
                                        .sum()
                                == countedBytes,
                "the sums are those of all targets",
                () -> "the broker");
        Invariants.require(countedTimers <= size(), "no more timers are counted than there are", () -> "the broker");
    }

    @Applies
    @Override
    public void startEpoch() {
        for (Timers.Bucket bucket : timers.buckets()) {
            timers.removeIfEmpty(bucket);
        }
    }
    /** The timers of what a user deletes go with it, and so do those of the orphans that had its name. */
    @Applies
    @Override
    public void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted) {
        long timerId = timerIdOf(destination);
        byTimerId.remove(timerIds.remove(destination));
        boolean isExchange = destination.kind() == Address.Kind.EXCHANGE;
        Delayed held = heldFor(destination);
        abandon(destination);
        if (isExchange && !asked && held.count() > 0) {
            addOrphan(timerId, destination.vhost(), destination.name(), held);
        } else if (isExchange && asked) {
            dropOrphans(orphan -> isNamesake(orphan, destination));
        }
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        dropOrphans(orphan -> orphan.vhost().equals(vhost));
    }
    /** Starts the counts again from 0, for a salvage that calls {@link #recount} with each timer that is sound. */
    @Applies
    public void forgetCounts() {
        counts.clear();
        countedTimers = 0;
        countedBytes = 0;
    }

    @Applies
    public void recount(Entry timer) {
        count(Timers.targetOf(timer.tag()), 1, timer.bodyBytes());
    }

    @Applies
    void addBucket(long id, Timers.Slot slot) {
        destinations.useId(id);
        timers.add(id, slot);
    }

    @Applies
    void count(long timerId, int timerCount, long bodyBytes) {
        Destination target = targetOf(timerId);
        if (target != null) {
            setHeld(target, heldFor(target).plus(timerCount, bodyBytes));
        }
    }

    @Applies
    void setHeld(Destination target, Delayed held) {
        Delayed before = held.count() > 0 ? counts.put(target, held) : counts.remove(target);
        if (before != null) {
            countedTimers -= before.count();
            countedBytes -= before.bodyBytes();
        }
        if (held.count() > 0) {
            countedTimers += held.count();
            countedBytes += held.bodyBytes();
        } else {
            orphans.remove(target.id(), target);
        }
    }

    @Applies
    private void abandon(Destination target) {
        abandonments += counts.containsKey(target) ? 1 : 0;
        setHeld(target, Delayed.NONE);
    }

    @Applies
    void disown(Destination target, long timerId) {
        destinations.useId(timerId);
        byTimerId.remove(timerIds.remove(target));
        if (timerId != target.id()) {
            timerIds.put(target, timerId);
            byTimerId.put(timerId, target);
        }
        abandon(target);
    }

    @Applies
    void addOrphan(long id, Vhost vhost, String name, Delayed held) {
        Destination orphan = new OrphanedExchange(id, vhost, name);
        orphans.put(id, orphan);
        setHeld(orphan, held);
    }

    @Applies
    void dropOrphans(Predicate<Destination> test) {
        for (Destination orphan : List.copyOf(orphans.values())) {
            if (test.test(orphan)) {
                abandon(orphan);
            }
        }
    }

    private static boolean isNamesake(Destination one, Destination other) {
        return one.vhost().equals(other.vhost()) && one.name().equals(other.name());
    }
}
