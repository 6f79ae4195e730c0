package dev.braidmq.amqp;

import java.time.Duration;

/**
 * The limits that AMQP clients are held to.
 *
 * @param handshakeTimeout how long a client has from connecting until its connection is open
 * @param maxLoginBytes how much a client may send before it has logged in
 */
public record AmqpOptions(
        int maxMessageBytes, int maxTableDepth, int maxChannels, Duration handshakeTimeout, int maxLoginBytes) {}
