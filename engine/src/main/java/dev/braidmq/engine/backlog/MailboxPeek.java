package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.value.Address;
import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One page of a {@link Peek} into a queue, topic, channel or group, or into the undeliverable store. */
final class MailboxPeek extends BacklogJob<Peek.Page> {

    private final Rights rights;
    private final BacklogScan scan;
    private final Selector selector;
    private final Peek.Viewer viewer;
    private long skipCount;

    /** Null while the next one is being found. */
    private BacklogScan.@Nullable Item current;

    @SuppressWarnings("this-escape") // The callbacks run later.
    MailboxPeek(
            BacklogServices services,
            Rights rights,
            Address address,
            Mailbox mailbox,
            @Nullable ConsumerOffsets group,
            Peek.Start start,
            Selection selection,
            Peek.Viewer viewer) {
        super(services);
        this.rights = rights;
        this.scan = new BacklogScan(services.store(), services.blobs(), mailbox, group, this::wake);
        scan.keepTo(address);
        this.selector = new Selector(services.blobs(), selection, this::wake);
        this.viewer = viewer;
        this.skipCount = start.skipCount();
        if (start.position() != null) {
            scan.goTo(start.position());
        } else if (start.atEnd()) {
            scan.goToEnd();
        } else if (start.timeMillis() != null) {
            scan.goTo(start.timeMillis());
        }
    }

    /** A page ends before damage. One that starts at it fails, and says where to go on. */
    @Override
    void work() throws IOException {
        try {
            lookOn();
        } catch (DamageException e) {
            if (selector.looks > 0) {
                finish(new Peek.Page(scan.position(), false, selector.looks));
                return;
            } else if (current != null) {
                scan.pass(current);
            } else if (scan.passDamagedPage() == 0) {
                throw e;
            }
            throw new IOException(e.getMessage() + "; what follows starts at position " + scan.position(), e);
        }
    }

    private void lookOn() throws IOException {
        while (true) {
            current = null;
            BacklogScan.Item item = scan.next();
            current = item;
            if (item == null ? scan.hasEnded() : selector.hasLookedEnough()) {
                finish(new Peek.Page(scan.position(), item == null, selector.looks));
                return;
            }
            if (item == null || (skipCount == 0 && !look(item))) {
                return;
            }
            if (skipCount > 0) {
                skipCount--;
                scan.pass(item);
            }
            if (slice().isOverAfter(Slice.LOOK)) {
                postpone();
                return;
            }
        }
    }

    /** Returns whether to go on now. */
    private boolean look(BacklogScan.Item item) throws IOException {
        Message match = null;
        UndeliverableNote note = null;
        if (selector.admits(item.id())) {
            Message message = scan.read(item);
            note = message == null ? null : scan.noteOf(item);
            Selector.Verdict verdict = selector.judge(message, note, rights);
            match = message != null && verdict == Selector.Verdict.MATCH ? selector.bodies.inflated(message) : null;
            if (match == null && verdict != Selector.Verdict.NO_MATCH) {
                return false;
            }
        }
        scan.pass(item);
        selector.looked(Math.max(item.entry().bodyBytes(), match == null ? 0 : match.bodyBytes()), slice());
        Cursor cursor = item.lane().cursor;
        boolean goesOn = match == null
                || viewer.view(
                        deliveryOf(match, item),
                        item.id(),
                        cursor != null && cursor.isTaken(item.offset()) && !cursor.isDeferred(item.offset()),
                        note);
        if (!goesOn) {
            finish(new Peek.Page(scan.position(), false, selector.looks));
        }
        return goesOn;
    }

    private Delivery deliveryOf(Message message, BacklogScan.Item item) {
        Cursor cursor = item.lane().cursor;
        Delivery.Position position =
                cursor != null ? null : new Delivery.Position(item.lane().number, scan.lanes.size(), item.offset());
        return new Delivery(
                message,
                QueueEntries.firstMillis(item.entry()),
                cursor != null && cursor.wasDelivered(item.offset()),
                0,
                true,
                position,
                0);
    }
}
