package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The server's side of TLS, for any listener. */
public final class Tls {
    private final SslContext context;
    private final Executor handshakes;
    private final boolean requiresCertificate;

    /**
     * Reads PEM files. A failure's message names the file and the way out.
     *
     * @param clientCa if given, clients must present a certificate that one in this file signed
     * @param handshakes runs the public-key work, to keep it off the engine thread
     */
    public Tls(Path certificate, Path key, @Nullable Path clientCa, Executor handshakes) throws IOException {
        X509Certificate[] chain = PemFiles.certificates(certificate);
        SslContextBuilder builder = SslContextBuilder.forServer(PemFiles.keyFor(chain[0], key), chain)
                .protocols("TLSv1.3", "TLSv1.2");
        if (clientCa != null) {
            builder.trustManager(PemFiles.certificates(clientCa)).clientAuth(ClientAuth.REQUIRE);
        }
        this.context = builder.build();
        this.handshakes = handshakes;
        this.requiresCertificate = clientCa != null;
    }

    public boolean requiresCertificate() {
        return requiresCertificate;
    }

    /** Says why a handshake failed, without the client's bytes, which may hold a password. */
    public static String explain(Throwable failure) {
        Throwable cause = failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof NotSslRecordException ? "it sent plain text" : String.valueOf(cause.getMessage());
    }

    /** The protocol's own time limit for logging in covers the handshake too. */
    public SslHandler newHandler(Channel channel) {
        SslHandler handler = new TlsHandler(context.newEngine(channel.alloc()), channel, handshakes);
        handler.setHandshakeTimeoutMillis(0);
        return handler;
    }
}
