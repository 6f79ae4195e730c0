package dev.braidmq.engine.keyed;

import dev.braidmq.engine.queue.KeyedPicker;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.paged.UnreadablePageException;
import dev.braidmq.store.space.Headroom;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Picks from what its scanner has filed, and has that go no further than it must. For order alone that is to the first message
 * that may go. A higher priority or another fair key may be anywhere, so for those it is to the end.
 */
final class ScanningPicker implements KeyedPicker {
    private static final Logger LOG = LoggerFactory.getLogger(ScanningPicker.class);

    /** How long consumers wait for a scan that may find a better message. After that they are served as it goes on. */
    private static final long PATIENCE_MILLIS = 5000;

    private static final int STEPS_AHEAD_AT_ONCE = 16;

    /** How many messages it files however full the disk is, so that consumers can always drain a queue. */
    private static final int LEAST_FILED = 1024;

    private static final long RETRY_MILLIS = 1000;

    private final KeyedPickers.Services services;
    private final Scratch scratch;
    private final Queue queue;
    private final Ordering ordering;
    private final Task dispatcher;
    private final MessagePrefetcher readAhead;

    /** Null until a consumer asks for a message, and again when all has been forgotten. */
    private @Nullable Filing filing;

    private @Nullable Filed found;

    /** The uptime since which a message has been held back for the scan. */
    private long behindSinceMillis = Durations.NEVER;

    ScanningPicker(KeyedPickers.Services services, Scratch scratch, Queue queue, Ordering ordering, Task dispatcher) {
        this.services = services;
        this.scratch = scratch;
        this.queue = queue;
        this.ordering = ordering;
        this.dispatcher = dispatcher;
        this.readAhead = new MessagePrefetcher(services.store().fetcher(), dispatcher);
    }

    @Override
    public Ordering ordering() {
        return ordering;
    }

    @Override
    public boolean catchUp(Slice slice) {
        if (filing == null) {
            return true;
        }
        try {
            if (!scratch.isLive(filing.backlog.area) || !filing.follow(slice)) {
                forget();
            }
        } catch (UnreadablePageException e) {
            startAfresh(e);
        }
        scratch.account();
        return filing == null || filing.isUpToDate();
    }

    @Override
    public Outcome search(Slice slice) throws IOException {
        if (waitsForScratch()) {
            return Outcome.WAITS_FOR_DISK;
        }
        try {
            Filing current = openFiling();
            Outcome outcome = findLeases(current, slice);
            outcome = outcome == Outcome.FOUND ? findNext(current, slice) : outcome;
            if (outcome == Outcome.FOUND && !readAhead.has(Objects.requireNonNull(found), current.backlog::upcoming)) {
                scratch.trim();
                return Outcome.WAITS_FOR_DISK;
            }
            return outcome;
        } catch (UnreadablePageException e) {
            startAfresh(e);
            slice.spend(Slice.MAX_LOOKS);
            return Outcome.SLICE_IS_OVER;
        }
    }

    @Override
    public Pick found() {
        Filed next = Objects.requireNonNull(found);
        return new Pick(queue.cursor(next.lane()), next.offset(), next.entry());
    }

    @Override
    public Outcome lookAhead(Slice slice, boolean hasConsumers) {
        if (!hasConsumers || ordering.fairBy() == null || isInReserve() || waitsForScratch()) {
            behindSinceMillis = Durations.NEVER;
            return Outcome.NONE;
        }
        try {
            while (!slice.isOver()) {
                ArrivalScanner.Outcome outcome = scanAhead(openFiling(), slice);
                if (outcome != ArrivalScanner.Outcome.WENT_ON) {
                    return outcome == ArrivalScanner.Outcome.AT_END ? Outcome.NONE : Outcome.WAITS_FOR_DISK;
                }
            }
        } catch (UnreadablePageException e) {
            startAfresh(e);
            slice.spend(Slice.MAX_LOOKS);
        }
        return Outcome.SLICE_IS_OVER;
    }

    @Override
    public void served() {
        if (filing != null) {
            filing.served(Objects.requireNonNull(found));
        }
    }

    @Override
    public void setAside() {
        if (filing != null) {
            filing.setAside(Objects.requireNonNull(found));
        }
    }

    @Override
    public void changed(int lane, long offset) {
        if (filing != null) {
            boolean wasFound = found != null && found.lane() == lane && found.offset() == offset;
            if (!filing.note(Filed.placeOf(lane, offset), wasFound)) {
                forget();
            }
            dispatcher.wake();
        }
    }

    @Override
    public void forget() {
        if (filing != null) {
            scratch.drop(filing.backlog.area);
            filing = null;
            found = null;
            behindSinceMillis = Durations.NEVER;
        }
    }

    @Override
    public boolean isEmpty() {
        return filing == null || filing.backlog.size() == 0;
    }

    @Override
    public void checkInvariants() {
        if (filing != null && scratch.isLive(filing.backlog.area) && filing.isUpToDate()) {
            BacklogCheck.run(scratch, queue, ordering, filing, services);
        }
    }

    private Filing openFiling() {
        if (filing == null) {
            filing = new Filing(services, scratch, queue, ordering, dispatcher);
        }
        return filing;
    }

    /** Scans until it knows the key of every leased message, which it then calls found. */
    private Outcome findLeases(Filing current, Slice slice) throws IOException {
        while (!current.knowsAllLeases()) {
            Outcome outcome = scanOn(current, slice);
            if (outcome != Outcome.FOUND) {
                return outcome;
            }
        }
        return Outcome.FOUND;
    }

    private Outcome findNext(Filing current, Slice slice) throws IOException {
        for (boolean mayLookAhead = true; ; ) {
            found = current.peek(slice);
            if (found == null) {
                Outcome outcome = slice.isOver() ? Outcome.SLICE_IS_OVER : scanOn(current, slice);
                if (outcome != Outcome.FOUND) {
                    return outcome;
                }
                continue;
            }
            if (!mayLookAhead) {
                return Outcome.FOUND;
            }
            int priority = ordering.fairBy() != null ? -1 : Rotation.priorityOf(queue, found.lane());
            if (!current.scanner.hasMoreAbove(priority) || isInReserve()) {
                behindSinceMillis = Durations.NEVER;
                return Outcome.FOUND;
            }
            behindSinceMillis = Math.min(behindSinceMillis, dispatcher.uptimeMillis());
            boolean isLate = dispatcher.uptimeMillis() - behindSinceMillis > PATIENCE_MILLIS;
            ArrivalScanner.Outcome outcome = scanAhead(current, slice);
            mayLookAhead = !isLate && outcome != ArrivalScanner.Outcome.AT_END;
            if (mayLookAhead && outcome == ArrivalScanner.Outcome.WAITS_FOR_DISK) {
                return Outcome.WAITS_FOR_DISK;
            } else if (mayLookAhead && slice.isOver()) {
                return Outcome.SLICE_IS_OVER;
            }
        }
    }

    /** Takes a step of the scan that nothing can be delivered without. Found means that there may be more to do now. */
    private Outcome scanOn(Filing current, Slice slice) throws IOException {
        if (slice.isOver()) {
            return Outcome.SLICE_IS_OVER;
        }
        if (current.backlog.size() >= LEAST_FILED && services.store().bytesLeft() <= 0) {
            dispatcher.wakeAfter(RETRY_MILLIS);
            return Outcome.NONE;
        }
        try {
            return switch (current.scan(slice)) {
                case WENT_ON -> Outcome.FOUND;
                case WAITS_FOR_DISK -> Outcome.WAITS_FOR_DISK;
                case AT_END -> Outcome.NONE;
            };
        } catch (DamageException e) {
            if (current.backlog.size() == 0) {
                throw e;
            }
            // Consumers stay for what came before the damage.
            dispatcher.wakeAfter(Task.RETRY_MILLIS);
            return Outcome.NONE;
        }
    }

    /** Takes some steps of a scan that nobody depends on. What cannot be read counts as the end. */
    private ArrivalScanner.Outcome scanAhead(Filing current, Slice slice) {
        ArrivalScanner.Outcome outcome = ArrivalScanner.Outcome.WENT_ON;
        try {
            for (int i = 0;
                    i < STEPS_AHEAD_AT_ONCE && outcome == ArrivalScanner.Outcome.WENT_ON && !slice.isOver();
                    i++) {
                outcome = current.scan(slice);
            }
        } catch (IOException e) {
            // The store has reported it, and consumers meet it once nothing else is left.
            LOG.debug("The scan for keys waits at a message that cannot be read", e);
            dispatcher.wakeAfter(Task.RETRY_MILLIS);
            outcome = ArrivalScanner.Outcome.AT_END;
        }
        if (outcome == ArrivalScanner.Outcome.AT_END) {
            behindSinceMillis = Durations.NEVER;
        }
        return outcome;
    }

    private boolean isInReserve() {
        return services.store().headroom() == Headroom.RESERVE;
    }

    private void startAfresh(UnreadablePageException cause) {
        // The store has reported it.
        LOG.debug("The keys of all queues will be read again", cause);
        scratch.dropAll();
        forget();
    }

    /** The store soon drops a damaged page, unless another feature would lose by that. */
    private boolean waitsForScratch() {
        boolean waits = filing == null && !scratch.isUsable();
        if (waits) {
            dispatcher.wakeAfter(RETRY_MILLIS);
        }
        return waits;
    }
}
