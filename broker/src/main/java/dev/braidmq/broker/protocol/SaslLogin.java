package dev.braidmq.broker.protocol;

import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The SASL mechanisms for one connection, and the renewal of its token. Futures complete on the engine thread. */
public final class SaslLogin {
    private final Logins logins;
    private final Connection connection;
    private final Origin origin;
    private final @Nullable CertificateField loginField;

    public SaslLogin(Logins logins, Connection connection, Origin origin, @Nullable CertificateField loginField) {
        this.logins = logins;
        this.connection = connection;
        this.origin = origin;
        this.loginField = loginField;
    }

    public CompletableFuture<Optional<Principal>> plain(String response) {
        String[] parts = response.split("\0", 3);
        return parts.length == 3 ? password(parts[1], parts[2]) : password("", "");
    }

    /** Checks a password, or a token in its place. */
    public CompletableFuture<Optional<Principal>> password(String user, String password) {
        return logins.logIn(user, password, connection.isFromLoopback(), origin);
    }

    public CompletableFuture<Optional<Principal>> anonymous() {
        Optional<Principal> anonymous = logins.anonymous(connection.isFromLoopback());
        if (anonymous.isEmpty()) {
            logins.failed(origin, "no credentials");
        }
        return CompletableFuture.completedFuture(anonymous);
    }

    /** Some clients choose it over a password that they were given, so it is offered only where it was asked for. */
    public boolean offersExternal() {
        return loginField != null && connection.clientCertificate().isPresent();
    }

    /** Logs in by certificate, where that is offered. */
    public CompletableFuture<Optional<Principal>> external() {
        String name = Objects.requireNonNull(loginField)
                .in(connection.clientCertificate().orElseThrow())
                .orElse("");
        return CompletableFuture.completedFuture(logins.logInByCertificate(name, connection.isFromLoopback(), origin));
    }

    /**
     * Replaces a session's token unless it has ended meanwhile, and gives the reason if the new one is refused. A password
     * login never expires, so there is nothing to renew. RabbitMQ agrees to it likewise.
     */
    public CompletableFuture<Optional<String>> renew(Session session, String secret, BooleanSupplier isOpen) {
        if (session.rights().principal().token() == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return logins.logInByToken(secret, origin).thenApply(bearer -> {
            try {
                if (isOpen.getAsBoolean()) {
                    session.renew(bearer.map(Principal::token)
                            .orElseThrow(() -> new Refusal(Refusal.Kind.ACCESS_REFUSED, "the broker's log says why")));
                }
                return Optional.empty();
            } catch (Refusal refusal) {
                return Optional.of("New secret was refused: " + refusal.text());
            }
        });
    }
}
