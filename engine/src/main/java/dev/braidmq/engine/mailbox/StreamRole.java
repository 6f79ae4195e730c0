package dev.braidmq.engine.mailbox;

import java.util.Locale;

/**
 * How far the commands on queues reach a topic. AMQP has one kind of name for both, so a caller cannot say which it
 * means.
 */
public enum StreamRole {
    /** It was declared as a queue of the type stream, so every such command reaches it. */
    DECLARED,

    /** It was made in another way. They publish to it, bind it and consume it, and do nothing else to it. */
    SHARED,

    /**
     * A queue has had its name, so none reaches it, even after that queue has gone, until it is declared as a stream.
     */
    HIDDEN;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
