package dev.braidmq.engine.delay;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.RecordTypes;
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
    private final Map<Destination, Long> counts = new LinkedHashMap<>();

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
        long count = counts.getOrDefault(target, 0L);
        for (Destination orphan : target.kind() == Address.Kind.EXCHANGE ? orphans.values() : List.<Destination>of()) {
            count += isNamesake(orphan, target) ? counts.getOrDefault(orphan, 0L) : 0;
        }
        return count;
    }
    /** Returns how many timers there are. */
    public long size() {
        return timers.buckets().stream()
                .mapToLong(bucket -> bucket.sequence().size())
                .sum();
    }
    /** Returns the record after which none of the timers that lead to a mailbox so far will bring its message. */
    public Change disownment(Mailbox target) {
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
    public void snapshot(List<Change> changes) {
        timerIds.forEach((target, id) -> changes.add(new DelayChanges.TimersDisowned(this, target, id)));
        counts.forEach((target, count) -> changes.add(
                orphans.containsKey(target.id())
                        ? new DelayChanges.OrphanRestored(this, target.id(), target.vhost(), target.name(), count)
                        : new DelayChanges.DelaysCounted(this, target, count)));
        timers.buckets().forEach(bucket -> changes.add(new DelayChanges.BucketAdded(this, bucket.id(), bucket.slot())));
    }

    @Override
    public void checkInvariants() {
        counts.forEach((target, count) -> Invariants.require(
                count > 0 && target.equals(targetOf(timerIdOf(target))),
                "timers are counted only for where they lead",
                target::describe));
        Invariants.require(
                counts.values().stream().mapToLong(Long::longValue).sum() <= size(),
                "no more timers are counted than there are",
                () -> "the broker");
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
        byTimerId.remove(timerIds.remove(destination));
        boolean isExchange = destination.kind() == Address.Kind.EXCHANGE;
        Long count = counts.remove(destination);
        if (isExchange && !asked && count != null) {
            addOrphan(destination.id(), destination.vhost(), destination.name(), count);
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
    }

    @Applies
    public void recount(Entry timer) {
        count(timer.tag(), 1);
    }

    @Applies
    void addBucket(long id, Timers.Slot slot) {
        destinations.useId(id);
        timers.add(id, slot);
    }

    @Applies
    void count(long tag, int change) {
        Destination target = targetOf(Timers.targetOf(tag));
        if (target != null) {
            setCount(target, counts.getOrDefault(target, 0L) + change);
        }
    }

    @Applies
    void setCount(Destination target, long count) {
        if (count > 0) {
            counts.put(target, count);
        } else {
            counts.remove(target);
            orphans.remove(target.id());
        }
    }

    @Applies
    void disown(Destination target, long timerId) {
        destinations.useId(timerId);
        byTimerId.remove(timerIds.remove(target));
        if (timerId != target.id()) {
            timerIds.put(target, timerId);
            byTimerId.put(timerId, target);
        }
        counts.remove(target);
    }

    @Applies
    void addOrphan(long id, Vhost vhost, String name, long count) {
        Destination orphan = new OrphanedExchange(id, vhost, name);
        orphans.put(id, orphan);
        setCount(orphan, count);
    }

    @Applies
    private void dropOrphans(Predicate<Destination> test) {
        for (Destination orphan : List.copyOf(orphans.values())) {
            if (test.test(orphan)) {
                setCount(orphan, 0);
            }
        }
    }

    private static boolean isNamesake(Destination one, Destination other) {
        return one.vhost().equals(other.vhost()) && one.name().equals(other.name());
    }
}
