package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Connection;

/** Handles {@code connection.update-secret}, with which a client replaces its token before that expires. */
final class SecretUpdate {
    private SecretUpdate() {}

    /** The client's further input waits, since the new token decides on it. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the connection.
    static void handle(AmqpConnection connection, Session session, String secret) {
        connection.pause(Connection.Pause.ANSWER);
        connection
                .sasl
                .renew(session, secret, connection::isOpen)
                .thenAccept(refused -> {
                    connection.resume(Connection.Pause.ANSWER);
                    if (refused.isPresent()) {
                        connection.closeWith(new AmqpException(ReplyCode.NOT_ALLOWED, refused.get()));
                    } else if (connection.isOpen()) {
                        connection.output.reply(0, Methods.CONNECTION_UPDATE_SECRET_OK);
                    }
                })
                .exceptionally(failure -> {
                    connection.failed(new IllegalStateException("updating the secret failed", failure));
                    return null;
                });
    }
}
