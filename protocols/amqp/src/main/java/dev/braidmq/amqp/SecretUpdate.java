package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import java.util.Optional;

/** Handles {@code connection.update-secret}, with which a client replaces its token before that expires. */
final class SecretUpdate {
    private SecretUpdate() {}

    /** The client's further input waits, since the new token decides on it. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the connection.
    static void handle(AmqpConnection connection, Engine engine, Session session, String secret) {
        if (session.rights().principal().token() == null) {
            // A password login never expires, so there is nothing to renew. RabbitMQ agrees to it likewise.
            connection.output.reply(0, Methods.CONNECTION_UPDATE_SECRET_OK);
            return;
        }
        connection.pause(Connection.Pause.ANSWER);
        engine.logins()
                .logInByToken(secret, connection.log.origin())
                .thenAccept(bearer -> {
                    connection.resume(Connection.Pause.ANSWER);
                    if (connection.isOpen()) {
                        renew(connection, session, bearer.map(Principal::token));
                    }
                })
                .exceptionally(failure -> {
                    connection.failed(new IllegalStateException("updating the secret failed", failure));
                    return null;
                });
    }

    private static void renew(AmqpConnection connection, Session session, Optional<Token> token) {
        try {
            session.renew(
                    token.orElseThrow(() -> new Refusal(Refusal.Kind.ACCESS_REFUSED, "the broker's log says why")));
            connection.output.reply(0, Methods.CONNECTION_UPDATE_SECRET_OK);
        } catch (Refusal refusal) {
            connection.closeWith(new AmqpException(ReplyCode.NOT_ALLOWED, "New secret was refused: " + refusal.text()));
        }
    }
}
