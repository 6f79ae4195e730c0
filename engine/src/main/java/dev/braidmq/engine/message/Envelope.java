package dev.braidmq.engine.message;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * All of a message but its body.
 *
 * @param copyKeys further routing keys, which a death history names
 * @param blindKeys further routing keys, which no receiver learns
 * @param dialect which protocol's encoding {@code properties} is in
 * @param properties the origin's own bytes, so that its protocol gets them back exactly
 * @param priority from 0 to 255, or {@link #NO_PRIORITY}
 * @param ttlMillis how long the message may wait in a queue, or {@link #NO_TTL}
 * @param deaths why it was dead-lettered, newest first
 */
public record Envelope(
        String exchange,
        String routingKey,
        List<String> copyKeys,
        List<String> blindKeys,
        int dialect,
        ByteBuffer properties,
        boolean persistent,
        int priority,
        long ttlMillis,
        List<Death> deaths) {

    public static final long NO_TTL = -1;
    public static final int NO_PRIORITY = -1;

    /** Returns the routing key, and then the further ones. */
    public List<String> allKeys() {
        return copyKeys.isEmpty() && blindKeys.isEmpty()
                ? List.of(routingKey)
                : Stream.of(List.of(routingKey), copyKeys, blindKeys)
                        .flatMap(List::stream)
                        .toList();
    }

    /** Returns it with one new routing key in place of all that it had. */
    public Envelope readdressed(String newExchange, String newRoutingKey, List<Death> newDeaths) {
        return new Envelope(
                newExchange,
                newRoutingKey,
                List.of(),
                List.of(),
                dialect,
                properties,
                persistent,
                priority,
                ttlMillis,
                newDeaths);
    }

    /** Returns it with another exchange and routing key, and the same further keys. */
    public Envelope withRoute(String otherExchange, String otherKey) {
        if (exchange.equals(otherExchange) && routingKey.equals(otherKey)) {
            return this;
        }
        return new Envelope(
                otherExchange,
                otherKey,
                copyKeys,
                blindKeys,
                dialect,
                properties,
                persistent,
                priority,
                ttlMillis,
                deaths);
    }

    /** Returns it with other properties, in the same dialect. */
    public Envelope withProperties(ByteBuffer other) {
        return new Envelope(
                exchange, routingKey, copyKeys, blindKeys, dialect, other, persistent, priority, ttlMillis, deaths);
    }

    /** Returns an envelope that owns its properties, and so outlives the buffer that this one may view. */
    public Envelope detached() {
        ByteBuffer copy = ByteBuffer.allocate(properties.remaining())
                .put(properties.duplicate())
                .flip();
        return new Envelope(
                exchange, routingKey, copyKeys, blindKeys, dialect, copy, persistent, priority, ttlMillis, deaths);
    }
    /** Whether it has been dead-lettered from a queue before. */
    public boolean hasDiedIn(String queue) {
        for (int i = 0; i < deaths.size(); i++) {
            if (deaths.get(i).queue().equals(queue)) {
                return true;
            }
        }
        return false;
    }
}
