package dev.braidmq.amqp;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The limits that AMQP clients are held to.
 *
 * @param handshakeTimeout how long a client has from connecting until its connection is open
 * @param maxLoginBytes how much a client may send before it has logged in
 * @param loginField names the user of a client that logs in by certificate. Without it, none may.
 */
public record AmqpOptions(
        int maxMessageBytes,
        int maxTableDepth,
        int maxChannels,
        Duration handshakeTimeout,
        int maxLoginBytes,
        @Nullable CertificateField loginField) {}
