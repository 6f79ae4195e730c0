package dev.braidmq.engine.group.leases;

/**
 * The latest lease of a message that a group has not acknowledged.
 *
 * @param popMillis what tells it from the message's other leases
 * @param untilMillis when the message is visible again
 * @param attempts how often POP has delivered the message
 */
public record PopLease(long popMillis, long untilMillis, int attempts) {
    public PopLease until(long otherMillis) {
        return new PopLease(popMillis, otherMillis, attempts);
    }
}
