package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Printable;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each request that a protocol does not serve, once for each client. Clients often hide the refusal from their
 * application, which then waits for nothing. Any thread may call it.
 */
public final class UnservedRequests {
    private static final Logger LOG = LoggerFactory.getLogger(UnservedRequests.class);

    /** After so many lines it falls silent for {@link #PAUSE}, and then begins anew. */
    private static final int MAX_LINES = 256;

    private static final Duration PAUSE = Duration.ofHours(1);
    private static final int MAX_CHARACTERS = 200;

    private final String protocol;
    private final LongSupplier uptimeMillis;
    private final Set<String> logged = new HashSet<>();
    private long silentUntilMillis;

    public UnservedRequests(String protocol, LongSupplier uptimeMillis) {
        this.protocol = protocol;
        this.uptimeMillis = uptimeMillis;
    }

    /**
     * Logs a request, unless this client has made it before.
     *
     * @param host the client's address without its port, which changes with each connection
     * @param clientId is empty if the client has given none
     */
    public synchronized void note(String request, String host, String clientId) {
        if (logged.size() == MAX_LINES) {
            if (uptimeMillis.getAsLong() < silentUntilMillis) {
                return;
            }
            logged.clear();
        }
        String client = clientId.isEmpty() ? "a client" : "the client '" + shown(clientId) + "'";
        String line = client + " at " + shown(host) + ": " + shown(request);
        if (logged.add(line)) {
            LOG.warn("Did not serve a {} request from {}", protocol, line);
            if (logged.size() == MAX_LINES) {
                silentUntilMillis = uptimeMillis.getAsLong() + PAUSE.toMillis();
                LOG.warn("Leaving further {} requests that are not served out of the log for an hour", protocol);
            }
        }
    }

    private static String shown(String text) {
        return Printable.escape(text.length() > MAX_CHARACTERS ? text.substring(0, MAX_CHARACTERS) + "..." : text);
    }
}
