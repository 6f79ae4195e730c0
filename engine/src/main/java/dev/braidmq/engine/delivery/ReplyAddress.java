package dev.braidmq.engine.delivery;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.vhost.Vhost;

/**
 * A name on the default exchange that hands messages straight to one consumer. Nothing is stored, so a reply is lost
 * if the consumer has gone, and turned away if it has no room.
 */
public final class ReplyAddress implements AutoCloseable {
    /** How the names that AMQP's clients get begin, as on RabbitMQ. */
    public static final String PREFIX = "amq.rabbitmq.reply-to.";

    final Vhost vhost;
    final MemoryAccount memory;
    private final ReplyAddresses all;
    private final String name;
    private final Consumer consumer;

    ReplyAddress(ReplyAddresses all, Vhost vhost, MemoryAccount memory, String name, Consumer consumer) {
        this.vhost = vhost;
        this.memory = memory;
        this.name = name;
        this.consumer = consumer;
        this.all = all;
    }

    public String name() {
        return name;
    }

    @Override
    public void close() {
        all.remove(name);
    }

    /** Returns false if the consumer is there and has no room. */
    public boolean deliver(Message message, long nowMillis) {
        boolean isOpen = equals(all.find(vhost, name));
        if (isOpen && !consumer.hasRoom()) {
            return false;
        }
        if (isOpen) {
            // Like any delivery it waits unless it is transient, as it may reveal what was done before it.
            consumer.deliver(
                    new Delivery(
                            message, nowMillis, false, 0, message.envelope().persistent(), null, 0),
                    0);
        }
        return true;
    }
}
