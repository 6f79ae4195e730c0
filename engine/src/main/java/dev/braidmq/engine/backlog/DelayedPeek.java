package dev.braidmq.engine.backlog;

import dev.braidmq.engine.delay.DelayTable;
import dev.braidmq.engine.delay.TimerScan;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.Set;

/**
 * One page of a {@link Peek} at the delayed messages of some destinations. Their timers lie among those of all others, which
 * it passes without reading their messages.
 */
final class DelayedPeek extends BacklogJob<Peek.Page> {
    /** How many timers one request goes through before it answers with what it has. */
    private static final long MAX_TIMERS = 2_000_000;

    private final DelayTable table;
    private final Set<Destination> targets;
    private final TimerScan scan;
    private final Selector selector;
    private final Peek.DelayedViewer viewer;
    private long skipCount;
    private long timerCount;

    /** Whether the timer at hand could be read, so that any damage is in its message. */
    private boolean hasTimer;

    @SuppressWarnings("this-escape") // The callbacks run later.
    DelayedPeek(
            BacklogServices services,
            Set<Destination> targets,
            Peek.Start start,
            Selection selection,
            Peek.DelayedViewer viewer) {
        super(services);
        if (start.atEnd() || start.timeMillis() != null) {
            throw Refusal.precondition(
                    "delayed messages are not in the order of their arrival; begin at the first, or skip some");
        }
        this.table = services.delayTable();
        this.targets = targets;
        this.scan = new TimerScan(services.store(), table, this::wake);
        this.selector = new Selector(services.blobs(), selection, this::wake);
        this.viewer = viewer;
        this.skipCount = start.skipCount();
        if (start.position() != null) {
            scan.goTo(start.position());
        }
    }

    /** A page ends before damage. One that starts at it fails, and says where to go on. */
    @Override
    void work() throws IOException {
        try {
            lookOn();
        } catch (DamageException e) {
            if (selector.looks > 0) {
                endPage(false);
                return;
            } else if (hasTimer) {
                scan.pass();
            } else {
                scan.passPage();
            }
            throw new IOException(e.getMessage() + "; what follows starts at position " + scan.position(), e);
        }
    }

    private void lookOn() throws IOException {
        boolean hasAny =
                targets.stream().anyMatch(target -> table.heldFor(target).count() > 0);
        for (; !slice().isOver(); slice().spend(Slice.LOOK)) {
            boolean atEnd = !hasAny || !scan.findNext();
            // A position does not say how many are yet to be skipped.
            if (atEnd || selector.hasLookedEnough() || (timerCount >= MAX_TIMERS && skipCount == 0)) {
                endPage(atEnd);
                return;
            }
            hasTimer = false;
            Entry timer = scan.timer();
            hasTimer = true;
            if (timer == null || !step(timer)) {
                return;
            }
            timerCount++;
        }
        postpone();
    }

    /** Returns whether to go on now. */
    private boolean step(Entry timer) throws IOException {
        Destination target = table.destinationOf(timer);
        if (target != null && targets.contains(target)) {
            if (skipCount == 0) {
                return look(timer);
            }
            skipCount--;
        }
        scan.pass();
        return true;
    }

    private boolean look(Entry timer) throws IOException {
        // A timer moves from bucket to bucket, but its message stays where it is.
        String id = Long.toString(timer.blob().address());
        Message match = null;
        if (selector.admits(id)) {
            SequenceReader.Item item = scan.item(timer);
            if (item == null) {
                return false;
            }
            Message message = services.blobs().readToDeliver(timer, item);
            Selector.Verdict verdict = selector.judge(message);
            match = verdict == Selector.Verdict.MATCH ? selector.bodies.inflated(message) : null;
            if (match == null && verdict != Selector.Verdict.NO_MATCH) {
                return false;
            }
        }
        scan.pass();
        selector.looked(Math.max(timer.bodyBytes(), match == null ? 0 : match.bodyBytes()), slice());
        boolean goesOn = match == null
                || viewer.view(
                        new Delivery(match, timer.timeMillis(), false, 0, true, null, 0), id, timer.deadlineMillis());
        if (!goesOn) {
            endPage(false);
        }
        return goesOn;
    }

    private void endPage(boolean atEnd) {
        finish(new Peek.Page(scan.position(), atEnd, selector.looks));
    }
}
