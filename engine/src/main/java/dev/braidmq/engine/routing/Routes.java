package dev.braidmq.engine.routing;

import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.queue.Queue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one message goes. Each place is listed once. */
public final class Routes {
    private final List<Mailbox> mailboxes = new ArrayList<>(1);

    /** Delayed exchanges that will route it further after {@link #delayMillis}. */
    List<Exchange> delaying = List.of();

    List<ReplyAddress> replies = List.of();
    long delayMillis;

    /** How long the message waits before it joins its mailboxes. */
    long heldBackMillis;

    public static Routes to(Mailbox mailbox) {
        Routes routes = new Routes();
        routes.mailboxes.add(mailbox);
        return routes;
    }

    /** Adds to a list that most messages leave empty, and that is made only when it is needed. */
    static <T> List<T> with(List<T> rare, T item) {
        List<T> list = rare.isEmpty() ? new ArrayList<>() : rare;
        list.add(item);
        return list;
    }

    /** Has the message reach no mailbox before a delay is over. */
    public void holdBack(long millis) {
        heldBackMillis = Math.min(millis, Router.MAX_DELAY_MILLIS);
        delayMillis = Math.max(delayMillis, heldBackMillis);
    }

    public List<Mailbox> mailboxes() {
        return mailboxes;
    }

    /** Returns a queue that would turn away a message, if there is one. */
    public @Nullable Queue firstToRefuse(Envelope envelope, int bodyBytes) {
        for (Mailbox mailbox : mailboxes) {
            if (mailbox instanceof Queue queue && queue.refuses(envelope, bodyBytes)) {
                return queue;
            }
        }
        return null;
    }

    public int size() {
        return mailboxes.size() + delaying.size() + replies.size();
    }
}
