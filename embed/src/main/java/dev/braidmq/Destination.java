package dev.braidmq;

import dev.braidmq.embed.Address;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a message is published. Immutable. A name has from 1 to 255 bytes of UTF-8 and a routing key at most 255; anything
 * else is an {@link IllegalArgumentException}.
 */
public final class Destination {
    final Address address;
    final String routingKey;

    private Destination(Address.Kind kind, String name, String routingKey) {
        this.address = new Address(kind, name, "");
        this.routingKey = Address.requireShort("routing key", routingKey);
    }

    /**
     * Names an AMQP queue. One that is missing is made durable, with no arguments.
     *
     * @param name the queue's name
     * @return the destination
     */
    public static Destination queue(String name) {
        return new Destination(Address.Kind.QUEUE, name, "");
    }

    /**
     * Names an AMQP exchange, which must exist. Publishing fails if no binding takes the message.
     *
     * @param name the exchange's name
     * @param routingKey what its bindings are matched against
     * @return the destination
     */
    public static Destination exchange(String name, String routingKey) {
        return new Destination(Address.Kind.EXCHANGE, name, routingKey);
    }

    /**
     * Names a topic, which NSQ, RocketMQ and AMQP's streams share. One that is missing is made, as NSQ would.
     *
     * @param name the topic's name
     * @return the destination
     */
    public static Destination topic(String name) {
        return topic(name, "");
    }

    /**
     * Names a topic, and a key. Messages with one key go to one partition, and so stay in order.
     *
     * @param name the topic's name
     * @param routingKey the key, which RocketMQ's consumers see as the tag
     * @return the destination
     */
    public static Destination topic(String name, String routingKey) {
        return new Destination(Address.Kind.TOPIC, name, routingKey);
    }

    /**
     * Names a Redis list in database 0. A message's body goes to the right end, as with {@code RPUSH}. A message with
     * headers is refused, since an item cannot hold them.
     *
     * @param key the list's key
     * @return the destination
     */
    public static Destination list(String key) {
        return new Destination(Address.Kind.LIST, key, "");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Destination that && address.equals(that.address) && routingKey.equals(that.routingKey);
    }

    @Override
    public int hashCode() {
        return Objects.hash(address, routingKey);
    }

    /** Returns it as the {@code braid} command writes it, such as {@code queue:jobs}. */
    @Override
    public String toString() {
        return address.toString();
    }
}
