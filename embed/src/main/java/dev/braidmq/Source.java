package dev.braidmq;

import dev.braidmq.embed.Address;
import org.jspecify.annotations.Nullable;

/**
 * Where a handler's messages come from. Immutable. Subscribing makes what is missing. An empty name, or one that leaves
 * no room in 255 bytes of UTF-8 for the name of its dead letters' place, is an {@link IllegalArgumentException}.
 */
public final class Source {
    final Address address;

    private Source(Address.Kind kind, String name, String channel) {
        this.address = new Address(kind, name, channel);
        Address.requireShort("name for dead letters", address.deadName());
    }

    /**
     * Names an AMQP queue. Its dead letters go to its dead-letter exchange if it has one, and otherwise to the queue
     * {@code NAME.dead}.
     *
     * @param name the queue's name
     * @return the source
     */
    public static Source queue(String name) {
        return new Source(Address.Kind.QUEUE, name, "");
    }

    /**
     * Names a channel of a topic, as NSQ has them: each channel gets every message. Its dead letters go to the queue
     * {@code TOPIC.CHANNEL.dead}.
     *
     * @param topic the topic's name
     * @param channel the channel's name
     * @return the source
     */
    public static Source channel(String topic, String channel) {
        return new Source(Address.Kind.CHANNEL, topic, channel);
    }

    /**
     * Names a Redis list in database 0, which is read from the left, as with {@code LPOP}. Its dead letters go to the list
     * {@code KEY:dead}. Until it is finished, a message is in the list {@code braid:processing:KEY}; after a crash, the next
     * subscription puts back what is there.
     *
     * @param key the list's key
     * @return the source
     */
    public static Source list(String key) {
        return new Source(Address.Kind.LIST, key, "");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Source that && address.equals(that.address);
    }

    @Override
    public int hashCode() {
        return address.hashCode();
    }

    /** Returns it as the {@code braid} command writes it, such as {@code channel:orders/billing}. */
    @Override
    public String toString() {
        return address.toString();
    }
}
