package dev.braidmq.engine.delivery;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** All of one session's consumers, in sets of {@link Leases}, and the credit that they share. */
public final class Consumers {
    /** So many consumers and messages are let go of in a turn. The messages of one set go together, to keep their order. */
    private static final int CLOSING_STEPS = 2 * Slice.MAX_LOOKS;

    /** A set of leases, and the protocol's channel that has it. */
    private static final int LEASES_BYTES = 1536;

    final Recorder recorder;
    final Scheduler scheduler;
    final EngineClock clock;

    /** How many messages all its sets of leases hold, of the total for all sessions. */
    final FairShares.Share held;

    final MemoryAccount memory;
    final Rights rights;
    final SessionTraffic traffic;
    final long defaultLeaseMillis;

    final SharedCredit credit;
    private final Set<Leases> open = new LinkedHashSet<>();

    /** Those that are closed, and have yet to let go of all their consumers and messages. */
    private final ArrayDeque<Leases> closing = new ArrayDeque<>(0);

    private final Task closer;

    /** Hears 1 before each set of consumers is opened, which it may refuse, and -1 when one has closed. */
    private IntConsumer quota = change -> {};

    /** The work that closing has taken in this turn. */
    private int closingSteps;

    /** What the consumers were last found to be allowed by. */
    private @Nullable NamePattern reviewedRight;

    /**
     * A message may be held for the default time unless its consumer or its queue says otherwise, and 0 means for ever.
     */
    public Consumers(
            Recorder recorder,
            Scheduler scheduler,
            EngineClock clock,
            MemoryBudget budget,
            MemoryAccount memory,
            Rights rights,
            SessionTraffic traffic,
            long defaultLeaseMillis) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.clock = clock;
        this.held = budget.totals().openLeases();
        this.memory = memory;
        this.rights = rights;
        this.traffic = traffic;
        this.defaultLeaseMillis = defaultLeaseMillis;
        this.credit = new SharedCredit(scheduler);
        this.reviewedRight = rights.readPattern();
        this.closer = Task.of(scheduler, task -> {
            closingSteps = 0;
            if (!closing.isEmpty() && task.beginStep()) {
                goOnClosing();
            }
        });
    }

    /** Has its sets of consumers counted as channels from now on. */
    public void countWith(IntConsumer channelQuota) {
        quota = channelQuota;
    }

    /** Opens a set of consumers that number their deliveries together. The listener hears when one has timed out. */
    public Leases open(Leases.Listener onTimeout) {
        return open(open.size() + 1, onTimeout);
    }
    /** Opens such a set under the number that its client knows it by. */
    public Leases open(int number, Leases.Listener onTimeout) {
        memory.requireRoom(LEASES_BYTES, "another channel");
        quota.accept(1);
        memory.add(LEASES_BYTES);
        Leases opened = new Leases(this, number, onTimeout);
        open.add(opened);
        return opened;
    }

    public List<Leases> all() {
        return List.copyOf(open);
    }
    /** Ends the consumers that may no longer read what they consume. */
    public void reviewAccess() {
        reviewAccess(Consumer::refused);
    }

    /** Does the same after a change that their client asked for, which is no error. */
    public void cancelDisallowed() {
        reviewAccess((consumer, refusal) -> consumer.ended());
    }

    private void reviewAccess(BiConsumer<Consumer, Refusal> tell) {
        if (!Objects.equals(reviewedRight, rights.readPattern())) {
            reviewedRight = rights.readPattern();
            Set<Mailbox> readable = new HashSet<>();
            all().forEach(leases -> leases.reviewAccess(readable, tell));
        }
    }
    /** Cancels all consumers, and returns what they hold. */
    public void close() {
        all().forEach(Leases::close);
    }

    void close(Leases leases) {
        if (open.remove(leases)) {
            memory.add(-LEASES_BYTES);
            quota.accept(-1);
        }
        closing.add(leases);
        goOnClosing();
    }

    private void goOnClosing() {
        while (!closing.isEmpty() && (closingSteps < CLOSING_STEPS || recorder.isStopping())) {
            Leases first = closing.element();
            int steps = first.closeStep();
            closingSteps += steps;
            if (steps == 0) {
                closing.remove(first);
            }
        }
        if (closingSteps > 0) {
            closer.postpone();
        }
    }
}
