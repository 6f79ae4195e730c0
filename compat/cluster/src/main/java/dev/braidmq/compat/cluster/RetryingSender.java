package dev.braidmq.compat.cluster;

import dev.braidmq.compat.cluster.Operation.Kind;
import org.jspecify.annotations.Nullable;

/** The only sender of one key. It sends each message until that is confirmed, and only then the next. */
final class RetryingSender {
    /** So that a key often has more than one message in the queue. */
    private static final int BURST = 2;

    private final History history;
    private final Node node;
    private Numbered next;
    private Clients.@Nullable Sender lastUsed;

    RetryingSender(History history, Node node) {
        this.history = history;
        this.node = node;
        this.next = new Numbered(node.name, 1);
    }

    /** A new connection begins with the last message that was confirmed, so that every failover meets a true repeat. */
    void sendSome(Clients.Sender sender) throws Exception {
        if (!sender.equals(lastUsed) && next.number() > 1) {
            send(sender, next.plus(-1).name());
        }
        lastUsed = sender;
        for (int i = 0; i < BURST; i++) {
            send(sender, next.name());
            next = next.plus(1);
        }
    }

    private void send(Clients.Sender sender, String name) throws Exception {
        history.attempt(Kind.SEND, Protocol.KEYED, node.name, name, () -> {
            sender.send().send(Bodies.of(name));
            return name;
        });
    }
}
