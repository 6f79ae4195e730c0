package dev.braidmq.engine.session;

import dev.braidmq.engine.stats.Flow;
import org.jspecify.annotations.Nullable;

/**
 * How a client's socket is doing. The bytes are those of the protocol, without what TLS adds.
 *
 * @param blocked whether the client's publishes are being held back for lack of disk space
 * @param negotiated what the handshake settled, in a protocol that has one like AMQP's
 */
public record SocketStatus(
        Flow.Count receivedBytes,
        Flow.Count sentBytes,
        boolean blocked,
        @Nullable Negotiated negotiated) {

    public record Negotiated(String mechanism, int maxChannels, int maxFrameBytes, int heartbeatSeconds) {}
}
