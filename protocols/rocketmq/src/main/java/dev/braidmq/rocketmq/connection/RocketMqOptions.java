package dev.braidmq.rocketmq.connection;

import dev.braidmq.net.Tls;
import dev.braidmq.rocketmq.wire.FrameReader;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How RocketMQ clients are served.
 *
 * @param handshakeTimeout how long a client that must sign its requests has for the first
 * @param maxLoginBytes how large a frame such a client may send before then without waiting its turn
 * @param advertise the host that routes name, in place of the one that the client reached
 * @param advertisePort likewise the port, or 0
 * @param detour gives the address for routes from the one that a client has reached
 * @param tls what a client that opens with a TLS handshake gets, if anything
 */
public record RocketMqOptions(
        int maxMessageBytes,
        Duration handshakeTimeout,
        int maxLoginBytes,
        @Nullable String advertise,
        int advertisePort,
        UnaryOperator<InetSocketAddress> detour,
        @Nullable Tls tls) {

    // RocketMQ's own defaults, so that scripts which name them keep working.
    public static final String CLUSTER = "DefaultCluster";
    public static final String BROKER = "broker-a";

    /** A message has to fit in a frame again, with its properties, when it is pulled. */
    private static final int MAX_BODY_BYTES = FrameReader.MAX_FRAME_BYTES - (64 << 10);

    public int maxBodyBytes() {
        return Math.min(maxMessageBytes, MAX_BODY_BYTES);
    }

    /** TLS has no port of its own here, so a client could otherwise avoid the need for a certificate by not using it. */
    public boolean requiresTls() {
        return tls != null && tls.requiresCertificate();
    }
}
