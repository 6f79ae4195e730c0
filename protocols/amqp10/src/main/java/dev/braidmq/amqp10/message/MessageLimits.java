package dev.braidmq.amqp10.message;

/**
 * What a message is held to.
 *
 * @param maxMessageBytes for all its sections together
 * @param maxDepth how deeply the values outside its body may nest
 */
public record MessageLimits(int maxMessageBytes, int maxDepth) {
    /** The most for all but the body's own bytes. It is the largest frame of AMQP 0-9-1, which must hold its properties. */
    static final int MAX_ENVELOPE_BYTES = 128 << 10;
}
