package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.frames.Transfer;
import dev.braidmq.amqp10.management.ManagementNode;
import dev.braidmq.amqp10.message.Payload;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Outbox.Timing;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.qpid.protonj2.types.transport.Attach;

/** The half of a management link pair that carries requests. Each reply goes on the link of the same name. */
final class ManagementLink extends IncomingLink {
    static final String ADDRESS = "/management";
    static final int MAX_REQUEST_BYTES = Frames.MAX_FRAME_BYTES;

    private static final int CREDIT = 8;

    private final ManagementNode node;
    private TypeWriter request = new TypeWriter();

    ManagementLink(LinkSession session, Attach attach) {
        super(session, attach, CREDIT);
        LinkSessions owner = session.owner;
        LinkServices services = owner.services;
        this.node = new ManagementNode(
                owner.client, services.node, services.options.maxTableDepth(), owner.transport::renewToken);
    }

    @Override
    int append(Transfer transfer, ByteBuffer payload) {
        if (request.sizeBytes() + payload.remaining() > MAX_REQUEST_BYTES) {
            throw ProtocolError.ofSession(
                    Condition.MESSAGE_SIZE_EXCEEDED,
                    "a management request may have at most " + MAX_REQUEST_BYTES + " bytes");
        }
        request.raw(payload);
        if (transfer.more()) {
            return 2 * request.sizeBytes();
        }
        requireReplyLink();
        try {
            await(node.handle(request.written()));
        } catch (Refusal | InvalidInput e) {
            failed(e);
        }
        return 0;
    }

    @Override
    void reset() {
        request = new TypeWriter();
    }

    /** The client's further input waits, since it may depend on the request. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure ends the session or the connection.
    private void await(CompletableFuture<ByteBuffer> answer) {
        Transport transport = session.owner.transport;
        if (!answer.isDone()) {
            transport.pause(Connection.Pause.ANSWER);
        }
        answer.thenAccept(this::reply).whenComplete((done, failure) -> {
            transport.resume(Connection.Pause.ANSWER);
            if (failure != null) {
                failed(
                        failure instanceof CompletionException && failure.getCause() != null
                                ? failure.getCause()
                                : failure);
            }
        });
    }

    private void reply(ByteBuffer reply) {
        if (!isReleased()) {
            OutgoingLink replies = requireReplyLink();
            if (!isSettled) {
                session.accept(deliveryId);
            }
            replies.send(Payload.of(reply), Transmitter.NO_TAG, Timing.AFTER_COMMIT);
        }
    }

    private OutgoingLink requireReplyLink() {
        OutgoingLink replies = session.managementReplies.get(name);
        if (replies == null) {
            throw ProtocolError.ofSession(
                    Condition.PRECONDITION_FAILED, "received transfer on half open management link pair");
        } else if (!replies.hasCredit()) {
            throw ProtocolError.ofSession(
                    Condition.PRECONDITION_FAILED,
                    "insufficient credit (0) for management link from the broker to the client");
        } else if (!session.transmitter.canKeepMore()) {
            throw ProtocolError.ofSession(
                    Condition.RESOURCE_LIMIT_EXCEEDED,
                    "too many messages wait for this connection's sessions to widen their incoming-window");
        }
        return replies;
    }

    private void failed(Throwable cause) {
        if (cause instanceof ProtocolError error) {
            fail(error);
        } else if (cause instanceof Refusal refusal) {
            fail(ProtocolError.of(Scope.SESSION, refusal));
        } else if (cause instanceof InvalidInput invalid) {
            fail(ProtocolError.of(Scope.SESSION, invalid));
        } else {
            session.owner.transport.failed(new IllegalStateException("a management request failed", cause));
        }
    }
}
