package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.session.Session;
import io.grpc.Metadata;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who a connection's calls are from. Each call is signed on its own, or is anonymous. */
final class Signatures {
    private static final Metadata.Key<String> AUTHORIZATION = Call.header("authorization");
    private static final Metadata.Key<String> DATE_TIME = Call.header("x-mq-date-time");

    /** What is signed is only the time, in seconds, so a busy client sends the same many times. */
    private record Checked(String authorization, String dateTime, Session session) {}

    private final GrpcConnection connection;
    private final Engine engine;

    /** By user name, which is empty for calls without a signature. Some clients of one process share a connection. */
    private final Map<String, Session> sessions = new HashMap<>(2);

    private @Nullable Checked last;

    Signatures(GrpcConnection connection, Engine engine) {
        this.connection = connection;
        this.engine = engine;
    }

    Collection<Session> sessions() {
        return sessions.values();
    }

    /** Returns the session of whoever made a call, or fails. A session that may no longer be served ends the connection. */
    Session sessionOf(Metadata headers) {
        String authorization = Objects.requireNonNullElse(headers.get(AUTHORIZATION), "");
        String dateTime = Objects.requireNonNullElse(headers.get(DATE_TIME), "");
        if (last != null && last.authorization.equals(authorization) && last.dateTime.equals(dateTime)) {
            return last.session;
        }
        String user = field(authorization, "Credential=");
        Principal principal = user.isEmpty() ? anonymous() : verify(user, field(authorization, "Signature="), dateTime);
        Session session = sessions.get(user);
        if (session == null) {
            session = engine.openSession(principal, connection);
            sessions.put(user, session);
            session.identify(Peers.of("rocketmq", connection, Map.of()));
            connection.log.opened(session.rights().actor(), connection.hasTls());
        }
        last = new Checked(authorization, dateTime, session);
        return session;
    }

    private Principal anonymous() {
        return engine.logins()
                .anonymous(connection.isFromLoopback())
                .orElseThrow(() -> new Failure(Code.UNAUTHORIZED, "this broker needs an access key and a secret"));
    }

    private Principal verify(String user, String hex, String dateTime) {
        boolean isHex = hex.length() % 2 == 0 && hex.chars().allMatch(HexFormat::isHexDigit);
        return engine.logins()
                .verify(
                        user,
                        HexFormat.of().parseHex(isHex ? hex : ""),
                        List.of(StandardCharsets.UTF_8.encode(dateTime)),
                        connection.isFromLoopback(),
                        connection.log.origin())
                .orElseThrow(
                        () -> new Failure(
                                Code.UNAUTHORIZED,
                                "the signature does not match; the access key is a user's name, and the secret is their secret_key"));
    }

    /** Reads a field of {@code ALGORITHM Credential=USER/REGION/SERVICE, SignedHeaders=NAME, Signature=HEX}. */
    private static String field(String authorization, String prefix) {
        for (String part :
                authorization.substring(authorization.indexOf(' ') + 1).split(",", -1)) {
            if (part.strip().startsWith(prefix)) {
                return part.strip().substring(prefix.length()).split("/", -1)[0];
            }
        }
        return "";
    }
}
