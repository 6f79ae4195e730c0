package dev.braidmq.broker.oauth;

import com.nimbusds.jose.jwk.JWK;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.net.PemFiles;
import dev.braidmq.net.Renewable;
import dev.braidmq.net.WatchedFiles;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;

/** Makes the verifier of tokens that the settings describe. */
public final class TokenSetup {
    /** Whoever can change the keys on their way can sign any token, so only this host's may come without TLS. */
    private static final Pattern SAFE_URL =
            Pattern.compile("(?i)https://[^/?#].*|http://(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?(/.*)?");

    private TokenSetup() {}

    /**
     * Reads the files that the settings name. A URL is fetched in the background, so the start does not need the issuer.
     *
     * @param threads makes a thread with a name
     * @param watcher keeps the keys up to date
     */
    public static Token.Verifier open(
            Settings settings, TimeSource clock, Function<String, Executor> threads, Consumer<Renewable> watcher)
            throws StartupException {
        String source = Objects.requireNonNull(settings.oauth2Jwks()).toString();
        Path authorities = settings.oauth2JwksCa();
        try {
            if (authorities != null && !source.matches("(?i)https://.*")) {
                throw new IOException("--oauth2-jwks-ca is for an https:// URL in --oauth2-jwks; leave it out");
            }
            IssuerKeys keys;
            if (source.contains("://")) {
                FetchedKeys fetched = new FetchedKeys(
                        url(source),
                        authorities == null ? null : trusting(authorities, watcher),
                        clock,
                        threads.apply("keys"));
                fetched.renew();
                watcher.accept(fetched);
                keys = fetched;
            } else {
                Path path = Path.of(source);
                WatchedFiles<List<JWK>> file = new WatchedFiles<>(
                        "the keys for tokens", List.of(path), () -> KeySets.parse(WatchedFiles.read(path), path, true));
                if (file.current().isEmpty()) {
                    throw KeySets.hasNoKey(path);
                }
                watcher.accept(file);
                keys = file::current;
            }
            return new JwtVerifier(keys, new ClaimRules(settings), threads.apply("tokens"));
        } catch (IOException e) {
            throw new StartupException("cannot set up OAuth 2: " + e.getMessage(), e);
        }
    }

    private static URI url(String text) throws IOException {
        String wayOut = "--oauth2-jwks must be a file, an https:// URL, or an http:// URL on loopback";
        try {
            URI url = new URI(text);
            if (url.getHost() == null || !SAFE_URL.matcher(text).matches()) {
                throw new IOException(wayOut);
            }
            if (url.getRawUserInfo() != null) {
                throw new IOException("--oauth2-jwks is fetched without a login; take the user out of its URL");
            }
            return url;
        } catch (URISyntaxException e) {
            throw new IOException(wayOut, e);
        }
    }

    private static Supplier<SSLSocketFactory> trusting(Path authorities, Consumer<Renewable> watcher)
            throws IOException {
        WatchedFiles<SSLSocketFactory> file =
                new WatchedFiles<>("the issuer's authorities", List.of(authorities), () -> {
                    SslContext context = SslContextBuilder.forClient()
                            .sslProvider(SslProvider.JDK)
                            .trustManager(PemFiles.certificates(authorities))
                            .build();
                    return ((JdkSslContext) context).context().getSocketFactory();
                });
        watcher.accept(file);
        return file::current;
    }
}
