package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStoreException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** The server's side of TLS, for any listener. A renewed certificate serves the connections that come after it. */
public final class Tls {
    private record Identity(SslContext context, Instant expiry) {}

    private final WatchedFiles<Identity> identity;
    private final Executor handshakes;
    private final boolean requiresCertificate;

    private Tls(WatchedFiles<Identity> identity, Executor handshakes, boolean requiresCertificate) {
        this.identity = identity;
        this.handshakes = handshakes;
        this.requiresCertificate = requiresCertificate;
    }

    /**
     * Reads PEM files. A failure's message names the file and the way out.
     *
     * @param clientCa if given, clients must present a certificate that one in this file signed
     * @param handshakes runs the public-key work, to keep it off the engine thread
     */
    public static Tls read(
            Path certificate, Path key, @Nullable String keyPassword, @Nullable Path clientCa, Executor handshakes)
            throws IOException {
        List<Path> files = clientCa == null ? List.of(certificate, key) : List.of(certificate, key, clientCa);
        WatchedFiles<Identity> identity = new WatchedFiles<>("the TLS certificate", files, () -> {
            X509Certificate[] chain = PemFiles.certificates(certificate);
            SslContextBuilder builder = SslContextBuilder.forServer(PemFiles.keyFor(chain[0], key, keyPassword), chain)
                    .protocols("TLSv1.3", "TLSv1.2");
            if (clientCa != null) {
                builder.trustManager(PemFiles.certificates(clientCa));
            }
            try {
                return new Identity(builder.build(), chain[0].getNotAfter().toInstant());
            } catch (SSLException e) {
                if (e.getCause() instanceof KeyStoreException) {
                    throw new IOException(
                            certificate + " is not a chain; give the server's certificate, then each issuer once", e);
                }
                throw e;
            }
        });
        return new Tls(identity, handshakes, clientCa != null);
    }

    /** Returns one that shows the same certificate, and asks clients for none. */
    public Tls withoutClientCertificates() {
        return new Tls(identity, handshakes, false);
    }

    public boolean requiresCertificate() {
        return requiresCertificate;
    }

    public Renewable files() {
        return identity;
    }

    /** Returns when the certificate that is being served expires. */
    public Instant expiry() {
        return identity.current().expiry;
    }

    /** Whether the files have changed into something that cannot be served. */
    public boolean hasReloadFailed() {
        return identity.isStale();
    }

    static Optional<X509Certificate> clientCertificate(Channel channel) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        try {
            return tls == null || !tls.engine().getNeedClientAuth()
                    ? Optional.empty()
                    : Optional.of((X509Certificate) tls.engine().getSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException none) {
            return Optional.empty();
        }
    }

    /** Says why a handshake failed, without the client's bytes, which may hold a password. */
    public static String explain(Throwable failure) {
        Throwable cause = failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof NotSslRecordException ? "it sent plain text" : String.valueOf(cause.getMessage());
    }

    /** The protocol's own time limit for logging in covers the handshake too. */
    public SslHandler newHandler(Channel channel) {
        SSLEngine engine = identity.current().context.newEngine(channel.alloc());
        engine.setNeedClientAuth(requiresCertificate);
        SslHandler handler = new TlsHandler(engine, channel, handshakes);
        handler.setHandshakeTimeoutMillis(0);
        return handler;
    }
}
