package dev.braidmq.engine.delivery;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.stats.SessionTraffic;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All of one session's consumers, in sets of {@link Leases}, and the credit that they share. */
public final class Consumers {
    final Recorder recorder;
    final Scheduler scheduler;
    final EngineClock clock;
    final MemoryBudget budget;
    final Rights rights;
    final SessionTraffic traffic;
    final long defaultLeaseMillis;

    final SharedCredit credit;
    private final Set<Leases> open = new LinkedHashSet<>();
    /**
     * A message may be held for the default time unless its consumer or its queue says otherwise, and 0 means for ever.
     */
    public Consumers(
            Recorder recorder,
            Scheduler scheduler,
            EngineClock clock,
            MemoryBudget budget,
            Rights rights,
            SessionTraffic traffic,
            long defaultLeaseMillis) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.clock = clock;
        this.budget = budget;
        this.rights = rights;
        this.traffic = traffic;
        this.defaultLeaseMillis = defaultLeaseMillis;
        this.credit = new SharedCredit(scheduler);
    }

    /** Opens a set of consumers that number their deliveries together. The listener hears when one has timed out. */
    public Leases open(Leases.Listener onTimeout) {
        return open(open.size() + 1, onTimeout);
    }
    /** Opens such a set under the number that its client knows it by. */
    public Leases open(int number, Leases.Listener onTimeout) {
        Leases opened = new Leases(this, number, onTimeout);
        open.add(opened);
        return opened;
    }

    public List<Leases> all() {
        return List.copyOf(open);
    }
    /** Ends the consumers that may no longer read what they consume. */
    public void reviewAccess() {
        all().forEach(Leases::reviewAccess);
    }
    /** Tells each mailbox what is still held, as the broker is about to stop. */
    public void interrupt() {
        open.forEach(Leases::interrupt);
    }
    /** Cancels all consumers, and returns what they hold. */
    public void close() {
        all().forEach(Leases::close);
    }

    void forget(Leases leases) {
        open.remove(leases);
    }
}
