package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Who a connection's requests are from. Each request is signed on its own, or is anonymous. */
final class Authenticator {
    private static final String SIGNATURE = "Signature";

    private final RocketMqConnection connection;
    private final Engine engine;

    /** By user name, which is empty for requests without a signature. */
    private final Map<String, Caller> callers = new HashMap<>(2);

    Authenticator(RocketMqConnection connection) {
        this.connection = connection;
        this.engine = connection.server.engine;
    }

    /** Whether the client needs no credentials, or has shown some. */
    boolean isKnown() {
        return !callers.isEmpty() || anonymous().isPresent();
    }

    /** Admits work only if each of the connection's sessions does, since the frame's own is not known yet. */
    Admission admit(Admission.Work work) {
        for (Caller caller : callers.values()) {
            Admission admission = caller.session.admit(work);
            if (admission != Admission.GO) {
                return admission;
            }
        }
        return engine.admit(work);
    }

    List<Caller> all() {
        return List.copyOf(callers.values());
    }

    /** Returns who sent a request, or rejects it. */
    Caller of(Frame request) {
        String user = request.text("AccessKey", "");
        Caller caller = callers.get(user);
        // An anonymous session that is no longer served has ended the connection.
        if (caller != null && user.isEmpty()) {
            return caller;
        }
        Principal principal = user.isEmpty()
                ? anonymous()
                        .orElseThrow(() -> forbidden("a request to this broker needs an AccessKey and a Signature"))
                : verify(user, request);
        if (caller == null) {
            try {
                caller = new Caller(connection, user, engine.openSession(principal, connection));
            } catch (Refusal refusal) {
                throw new Rejection(Result.FORBIDDEN, refusal.text(), refusal);
            }
            callers.put(user, caller);
            connection.log.opened(caller.session.rights().actor(), connection.hasTls());
        }
        return caller;
    }

    private Optional<Principal> anonymous() {
        return engine.logins().anonymous(connection.isFromLoopback());
    }

    private Principal verify(String user, Frame request) {
        byte[] signature;
        try {
            signature = Base64.getDecoder().decode(request.text(SIGNATURE, ""));
        } catch (IllegalArgumentException e) {
            engine.logins().failed(user, connection.log.origin(), "wrong signature");
            throw new Rejection(Result.FORBIDDEN, "the Signature is not base64", e);
        }
        return engine.logins()
                .verify(
                        user,
                        signature,
                        request.signedContent(SIGNATURE),
                        connection.isFromLoopback(),
                        connection.log.origin())
                .orElseThrow(
                        () -> forbidden(
                                "the Signature does not match; the AccessKey is a user's name, and the secret is their secret_key"));
    }

    private static Rejection forbidden(String remark) {
        return new Rejection(Result.FORBIDDEN, remark);
    }
}
