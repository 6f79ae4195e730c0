package dev.braidmq.broker.oauth;

import com.nimbusds.jose.jwk.JWK;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.Renewable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An issuer's keys from a URL. One fetch runs at a time, on a thread of its own, so tokens with known keys never wait for
 * the issuer. While it cannot be reached, the keys from before stay.
 */
final class FetchedKeys implements IssuerKeys, Renewable {
    private static final Logger LOG = LoggerFactory.getLogger(FetchedKeys.class);

    /** A key that the issuer has withdrawn is trusted for so long. */
    private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(5);

    /** Between retries, and between fetches for unknown keys, which anyone can name. */
    private static final Duration LEAST_INTERVAL = Duration.ofSeconds(10);

    private static final int TIMEOUT_MILLIS = 5000;
    private static final int MAX_BYTES = 512 << 10;

    private final URI url;
    private final @Nullable Supplier<SSLSocketFactory> sockets;
    private final TimeSource clock;
    private final Executor thread;
    private volatile List<JWK> keys = List.of();

    private CompletableFuture<Void> fetching = CompletableFuture.allOf();
    private long dueNanos;
    private long nextMissNanos;
    private boolean failing;

    /** Without sockets of its own, it trusts the JDK's authorities. */
    FetchedKeys(URI url, @Nullable Supplier<SSLSocketFactory> sockets, TimeSource clock, Executor thread) {
        this.url = url;
        this.sockets = sockets;
        this.clock = clock;
        this.thread = thread;
    }

    @Override
    public List<JWK> current() {
        return keys;
    }

    @Override
    public synchronized CompletableFuture<Void> missed(List<JWK> seen) {
        if (fetching.isDone() && keys.equals(seen) && clock.uptimeNanos() >= nextMissNanos) {
            nextMissNanos = clock.uptimeNanos() + LEAST_INTERVAL.toNanos();
            renew();
        }
        return fetching;
    }

    @Override
    public synchronized void poll() {
        if (clock.uptimeNanos() >= dueNanos) {
            renew();
        }
    }

    @Override
    public synchronized void renew() {
        if (fetching.isDone()) {
            fetching = new CompletableFuture<>();
            thread.execute(this::fetch);
        }
    }

    private void fetch() {
        try {
            List<JWK> next = KeySets.parse(download(), "its answer", false);
            fetched(next, next.isEmpty() ? KeySets.hasNoKey("its answer") : null);
        } catch (IOException | RuntimeException e) {
            fetched(keys, e);
        }
    }

    /** The URL's query and user are left out of the log, since they may hold a secret. */
    private synchronized void fetched(List<JWK> next, @Nullable Exception failure) {
        keys = next;
        dueNanos = clock.uptimeNanos() + (failure == null ? REFRESH_INTERVAL : LEAST_INTERVAL).toNanos();
        if (failure != null && !failing) {
            LOG.warn(
                    "Cannot fetch the keys for tokens from {} ({}); going on with {} from before, and trying again",
                    url.getHost(),
                    Text.printable(String.valueOf(failure.getMessage())),
                    keys.size());
        } else if (failure == null && failing) {
            LOG.info("Fetched the keys for tokens from {}", url.getHost());
        }
        failing = failure != null;
        fetching.complete(null);
    }

    private byte[] download() throws IOException {
        long deadlineNanos = clock.uptimeNanos() + TimeUnit.MILLISECONDS.toNanos(2L * TIMEOUT_MILLIS);
        HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection();
        if (sockets != null && request instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(sockets.get());
        }
        request.setConnectTimeout(TIMEOUT_MILLIS);
        request.setReadTimeout(TIMEOUT_MILLIS);
        request.setInstanceFollowRedirects(false);
        request.setRequestProperty("Accept", "application/jwk-set+json, application/json");
        request.setRequestProperty("Connection", "close");
        try {
            if (request.getResponseCode() != 200) {
                throw new IOException("it answered " + request.getResponseCode() + "; check --oauth2-jwks");
            }
            InputStream in = request.getInputStream();
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            byte[] part = new byte[8192];
            for (int count = in.read(part); count >= 0; count = in.read(part)) {
                body.write(part, 0, count);
                if (body.size() > MAX_BYTES || clock.uptimeNanos() > deadlineNanos) {
                    throw new IOException("its answer is too slow, or has more than " + (MAX_BYTES >> 10) + " KiB");
                }
            }
            return body.toByteArray();
        } finally {
            request.disconnect();
        }
    }
}
