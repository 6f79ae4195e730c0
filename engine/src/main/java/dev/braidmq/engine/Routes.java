package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one message goes. Each place is listed once. */
final class Routes {
    final List<Mailbox> mailboxes = new ArrayList<>(1);

    /** Delayed exchanges that will route it further after {@link #delayMillis}. */
    List<Exchange> delaying = List.of();

    List<ReplyAddress> replies = List.of();
    long delayMillis;

    static Routes to(Mailbox mailbox) {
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

    /** Returns a queue that would turn away a message, if there is one. */
    @Nullable
    Queue firstToRefuse(Envelope envelope, int bodyBytes) {
        for (Mailbox mailbox : mailboxes) {
            if (mailbox instanceof Queue queue && queue.refuses(envelope, bodyBytes)) {
                return queue;
            }
        }
        return null;
    }

    int size() {
        return mailboxes.size() + delaying.size() + replies.size();
    }
}
