package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The client's side of TLS, for the links between the members of a cluster. The caller must tell who answers. */
public final class TlsDialer {
    private final Supplier<SslContext> context;

    private TlsDialer(Supplier<SslContext> context) {
        this.context = context;
    }

    /** Trusts what the authorities in a PEM file have signed, for any host name. The file is handed to a watcher. */
    public static TlsDialer trusting(Path authorities, Consumer<Renewable> watcher) throws IOException {
        WatchedFiles<SslContext> file = new WatchedFiles<>(
                "the cluster's authorities",
                List.of(authorities),
                () -> builder().trustManager(PemFiles.certificates(authorities)).build());
        watcher.accept(file);
        return new TlsDialer(file::current);
    }

    /** Takes any certificate, for a caller that goes on to have the other side prove that it is its own. */
    public static TlsDialer trustingAny() throws IOException {
        SslContext context =
                builder().trustManager(InsecureTrustManagerFactory.INSTANCE).build();
        return new TlsDialer(() -> context);
    }

    public SslHandler newHandler(Channel channel) {
        return context.get().newHandler(channel.alloc());
    }

    private static SslContextBuilder builder() {
        return SslContextBuilder.forClient().protocols("TLSv1.3").endpointIdentificationAlgorithm(null);
    }
}
