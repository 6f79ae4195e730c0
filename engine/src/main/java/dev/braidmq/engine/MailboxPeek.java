package dev.braidmq.engine;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One page of a {@link Peek} into a queue, topic, channel or group, or into the undeliverable store. */
final class MailboxPeek extends Job<Peek.Page> {
    private final Walk walk;
    private final Selector selector;
    private final Peek.Viewer viewer;
    private long skipCount;

    @SuppressWarnings("this-escape") // The callbacks run later.
    MailboxPeek(
            Session session,
            Address address,
            Mailbox mailbox,
            @Nullable Position group,
            Peek.Start start,
            Selection selection,
            Peek.Viewer viewer) {
        super(session);
        this.walk = new Walk(core, mailbox, group, this::wake);
        walk.keepTo(address);
        this.selector = new Selector(core, selection, this::wake);
        this.viewer = viewer;
        this.skipCount = start.skipCount();
        if (start.position() != null) {
            walk.goTo(start.position());
        } else if (start.atEnd()) {
            walk.goToEnd();
        } else if (start.timeMillis() != null) {
            walk.goTo(start.timeMillis());
        }
    }

    @Override
    void work() throws IOException {
        for (int skipped = 0; ; ) {
            Walk.Stop stop = walk.next();
            if (stop == null ? walk.hasEnded() : selector.hasLookedEnough()) {
                finish(new Peek.Page(walk.position(), stop == null, selector.looks));
                return;
            }
            if (stop == null || (skipCount == 0 && !look(stop))) {
                return;
            }
            if (skipCount > 0) {
                skipCount--;
                walk.pass(stop);
            }
            if (selector.endsSlice() || ++skipped == Chore.ENTRY_SLICE) {
                postpone();
                return;
            }
        }
    }

    /** Returns whether to go on now. */
    private boolean look(Walk.Stop stop) throws IOException {
        Message match = null;
        UndeliverableNote note = null;
        if (selector.admits(stop.id())) {
            Message message = walk.read(stop);
            note = message == null ? null : walk.noteOf(stop);
            Selector.Verdict verdict = selector.judge(message, note, session);
            match = message != null && verdict == Selector.Verdict.MATCH ? selector.bodies.inflated(message) : null;
            if (match == null && verdict != Selector.Verdict.NO_MATCH) {
                return false;
            }
        }
        walk.pass(stop);
        selector.looked(Math.max(stop.entry().bodyBytes(), match == null ? 0 : match.bodyBytes()));
        Cursor cursor = stop.lane().cursor;
        boolean goesOn = match == null
                || viewer.view(
                        deliveryOf(match, stop), stop.id(), cursor != null && cursor.isTaken(stop.offset()), note);
        if (!goesOn) {
            finish(new Peek.Page(walk.position(), false, selector.looks));
        }
        return goesOn;
    }

    private Delivery deliveryOf(Message message, Walk.Stop stop) {
        Cursor cursor = stop.lane().cursor;
        Delivery.Position position =
                cursor != null ? null : new Delivery.Position(stop.lane().number, walk.lanes.size(), stop.offset());
        return new Delivery(
                message,
                QueueEntries.firstMillis(stop.entry()),
                cursor != null && cursor.wasDelivered(stop.offset()),
                0,
                true,
                position,
                0);
    }
}
