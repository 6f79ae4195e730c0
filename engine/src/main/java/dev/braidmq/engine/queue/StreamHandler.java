package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Map;

/** What the commands on queues can do to a topic, since a queue of the type stream is one. */
public interface StreamHandler {
    Mailbox declare(Vhost vhost, String name, QueueSpec spec);
    /** Hears that a topic which exists has been declared as a stream, with the arguments that this adds to it. */
    void declareAgain(Mailbox topic, Map<String, Value> added);

    void delete(Mailbox topic);

    /** Returns the memory that a new stream takes. */
    long priceOf(String name, QueueSpec spec);
}
