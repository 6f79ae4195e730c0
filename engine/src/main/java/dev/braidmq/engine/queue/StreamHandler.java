package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.vhost.Vhost;

/** What the commands on queues can do to a topic, since a queue of the type stream is one. */
public interface StreamHandler {
    Mailbox declare(Vhost vhost, String name, QueueSpec spec);
    /** Hears that a topic which exists has been declared as a stream. */
    void declareAgain(Mailbox topic);

    void delete(Mailbox topic);

    /** Returns the memory that a new stream takes. */
    long priceOf(String name, QueueSpec spec);
}
