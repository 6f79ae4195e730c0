package dev.braidmq.nsq;

import dev.braidmq.net.Tls;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How NSQ clients are served.
 *
 * @param handshakeTimeout how long a client has to send its magic and, if it must, to log in
 * @param maxLoginBytes how much a client that must log in may send before it has
 * @param advertise the host that lookups name, in place of the one that the client reached
 * @param tls what a client that asks for TLS gets, if anything
 */
public record NsqOptions(
        int maxMessageBytes,
        Duration handshakeTimeout,
        int maxLoginBytes,
        @Nullable String advertise,
        @Nullable Tls tls) {

    /** The nsqd whose behaviour this is. Clients choose features by it. */
    static final String VERSION = "1.3.0";

    static final int MAX_READY = 2500;
    static final int MAX_DELAY_MILLIS = 3_600_000;
    static final int MAX_MESSAGE_TIMEOUT_MILLIS = 900_000;

    /** TLS has no port of its own here, so a client could otherwise avoid the need for a certificate by not asking. */
    boolean requiresTls() {
        return tls != null && tls.requiresCertificate();
    }

    /** Returns the size of the largest batch. */
    int maxBodyBytes() {
        return Math.max(5 << 20, maxMessageBytes + 2 * Integer.BYTES);
    }
}
