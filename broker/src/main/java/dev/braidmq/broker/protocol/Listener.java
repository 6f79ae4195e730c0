package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.net.Tls;
import dev.braidmq.net.http.CredentialGuard;
import dev.braidmq.net.http.HttpService;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A port that a protocol serves.
 *
 * @param name what the start's banner and the status call it
 * @param port its setting, {@code NAME-port}
 * @param isForOperators whether its connections have a small limit of their own, so that health checks get through
 *     when clients have used up {@code --max-connections}
 * @param isNamedInRoutes whether its clients are told one node's address, and keep to that until they next ask
 */
public record Listener(String name, Setting port, boolean isForOperators, boolean isNamedInRoutes) {
    public static Listener plain(String name, int defaultPort, String help) {
        return new Listener(name, Setting.port(name, defaultPort, help), false, false);
    }

    /** Makes one whose sockets speak TLS from the first byte. It is off unless {@code --tls-cert} is set. */
    public static Listener tls(String name, int defaultPort, String help) {
        return new Listener(name, Setting.tlsPort(name, defaultPort, help), false, false);
    }

    /** Returns the TLS that its sockets begin with, if any. Operators' browsers and probes have no certificates to show. */
    public @Nullable Tls tlsFrom(@Nullable Tls ofBroker) {
        if (ofBroker == null || !port.isTlsPort()) {
            return null;
        }
        return isForOperators ? ofBroker.withoutClientCertificates() : ofBroker;
    }

    /** Returns what serves its HTTP port, which refuses credentials in the clear unless this, its HTTPS port, is off. */
    public HttpService guard(HttpService service, Settings settings, Supplier<Map<String, InetSocketAddress>> open) {
        OptionalInt given = settings.port(name);
        return given.isEmpty()
                ? service
                : new CredentialGuard(service, port.flag(), () -> {
                    InetSocketAddress address = open.get().get(name);
                    return address == null ? given.getAsInt() : address.getPort();
                });
    }

    /** Returns it without a default port, so that it is served only when one is given. */
    public Listener offByDefault() {
        return new Listener(name, port.withDefault("off"), isForOperators, isNamedInRoutes);
    }

    /** Returns it with a default port that {@link Setting#beside gives way}. */
    public Listener beside(Listener main) {
        return new Listener(name, port.beside(main.port), isForOperators, isNamedInRoutes);
    }

    public Listener forOperators() {
        return new Listener(name, port, true, isNamedInRoutes);
    }

    /** Returns it with clients for whose sake a cluster's node waits {@code --cluster-drain-time} before it stops. */
    public Listener namedInRoutes() {
        return new Listener(name, port, isForOperators, true);
    }
}
