package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.returns.ReturnCount;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives a ready message to one consumer, in the form that it takes, and records that. */
final class Deliverer {
    /** A compressed message that a consumer could not take once it was inflated. */
    private record Declined(Cursor cursor, long offset, int inflatedBytes) {}

    private final Queue queue;
    private final CursorProgress progress;
    private final Consumer<Cursor> onServed;
    private final ActiveConsumers consumers;
    private final HeadReader reader;

    private @Nullable Declined declined;

    Deliverer(
            Queue queue,
            CursorProgress progress,
            Consumer<Cursor> onServed,
            ActiveConsumers consumers,
            HeadReader reader) {
        this.queue = queue;
        this.progress = progress;
        this.onServed = onServed;
        this.consumers = consumers;
        this.reader = reader;
    }

    /** Delivers it, or has the consumer leave the line if it declines. Returns false if it must wait for the disk. */
    boolean deliver(Subscription subscription, Cursor cursor, long offset, Entry entry) throws IOException {
        Message stored = reader.message(cursor, offset, entry);
        if (stored == null || (subscription.options().autoAck() && !reader.verify(stored))) {
            return false;
        }
        if (!accepts(subscription, asLastDeclined(cursor, offset, stored))) {
            return true;
        }
        Message message = stored.origin().isCompressed(stored.envelope())
                        && !subscription.consumer().takesCompressed()
                ? reader.bodies().inflated(stored)
                : stored;
        if (message == null) {
            return false;
        }
        if (!message.equals(stored)) {
            if (!accepts(subscription, message)) {
                declined = new Declined(cursor, offset, message.bodyBytes());
                return true;
            }
            message = reader.bodies().deliverable(message);
        }
        boolean redelivered = cursor.wasDelivered(offset);
        ReturnCount returns = cursor.returnsOf(offset, entry);
        progress.deliver(cursor, offset, entry.bodyBytes());
        onServed.accept(cursor);
        if (subscription.options().autoAck()) {
            progress.settle(cursor, offset, entry.bodyBytes());
        } else if (redelivered && queue.countsDeliveries()) {
            // A crash would leave no time to count it.
            progress.count(cursor, offset, returns.next(true));
        }
        if (subscription.isGet()) {
            subscription.cancel();
        } else {
            consumers.served();
        }
        boolean waits = message.envelope().persistent() || queue.countsDeliveries() || keepsOrderThroughACrash();
        Delivery delivery = new Delivery(
                message,
                QueueEntries.firstMillis(entry),
                redelivered,
                returns.total(),
                returns.excused(),
                waits,
                null,
                queue.messageCount(),
                cursor.amendmentOf(offset));
        subscription.deliver(delivery, cursor.lane(), offset, entry);
        return true;
    }

    /** If a key's next message left before the last one's verdict was safe, a crash could bring that one back after it. */
    private boolean keepsOrderThroughACrash() {
        Ordering ordering = queue.ordering();
        return ordering != null && ordering.orderBy() != null && queue.survivesRestart();
    }

    /** A message that was declined once inflated is offered by that size alone, so that retries do not inflate it. */
    private Message asLastDeclined(Cursor cursor, long offset, Message stored) {
        return declined != null && declined.cursor.equals(cursor) && declined.offset == offset
                ? stored.sizedAs(declined.inflatedBytes)
                : stored;
    }

    /** One that declines leaves the line until it is resumed. */
    private boolean accepts(Subscription subscription, Message message) {
        boolean accepts = subscription.accepts(message);
        if (!accepts) {
            consumers.suspend(subscription);
        }
        return accepts;
    }
}
