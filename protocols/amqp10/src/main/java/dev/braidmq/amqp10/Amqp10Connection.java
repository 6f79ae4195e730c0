package dev.braidmq.amqp10;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.FrameWriter;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.link.LinkServices;
import dev.braidmq.amqp10.link.LinkSessions;
import dev.braidmq.amqp10.link.Transport;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.broker.protocol.SaslLogin;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Outbox.Timing;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.transport.Close;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection: it cuts the input into frames, decides when each may be handled, keeps time and closes. */
final class Amqp10Connection extends Connection implements Session.Listener, Transport {
    private static final Logger LOG = LoggerFactory.getLogger(Amqp10Connection.class);

    /** A client is listened for once an interval, so it is dropped after two to three intervals of silence. */
    private static final int MAX_SILENT_CHECKS = 2;

    final FrameWriter out;
    final SaslLogin sasl;

    private final LinkServices services;
    private final ConnectionLog log;
    private final Handshake handshake;
    private @Nullable LinkSessions sessions;

    /** For the handshake, and then for the client's silence. */
    private @Nullable Future<?> deadline;

    private @Nullable Future<?> heartbeat;
    private long bytesBeforeLogin = Long.BYTES;
    private Composite atHand = Composite.OPEN;
    private boolean isOver;

    Amqp10Connection(LinkServices services, Channel channel, CommitGate gate, Duration idleTimeout, boolean overLimit) {
        super(channel, gate);
        this.services = services;
        this.log = services.engine.audit().connection(new Origin(Amqp10Descriptor.NAME, peer()));
        this.out = new FrameWriter(outbox(), services.codec);
        this.sasl = new SaslLogin(services.engine.logins(), this, log.origin(), services.options.loginField());
        this.handshake = new Handshake(this, services, idleTimeout, overLimit);
    }

    @Override
    protected void opened() {
        deadline = after(services.options.handshakeTimeout(), () -> {
            closeWith(ProtocolError.ofConnection(
                    Condition.RESOURCE_LIMIT_EXCEEDED, "the handshake took longer than --handshake-timeout"));
            deadline = after(Duration.ofSeconds(1), this::closeNow);
        });
    }

    /** Heartbeats go ahead of other output, so they start only when the broker's open has left. */
    void opened(Session client, Duration ownIdleTimeout, Duration clientsIdleTimeout) {
        cancel(deadline);
        log.opened(client.rights().actor(), hasTls());
        sessions = new LinkSessions(this, services, out, log, client);
        listen(ownIdleTimeout, 0);
        if (!clientsIdleTimeout.isZero()) {
            outbox().then(() -> beat(clientsIdleTimeout.dividedBy(3)));
        }
    }

    @Override
    protected boolean decode(ByteBuf in) {
        try {
            if (sessions != null && sessions.handleHeld()) {
                atHand = Composite.TRANSFER;
                return true;
            } else if (in.readableBytes() < Frames.HEAD_BYTES) {
                return false;
            } else if (sessions == null && handshake.awaitsHeader()) {
                handshake.header(in.readLong());
                return true;
            }
            return decodeFrame(in);
        } catch (ProtocolError error) {
            closeWith(error);
        } catch (InvalidInput invalid) {
            closeWith(ProtocolError.of(Scope.CONNECTION, invalid));
        }
        return false;
    }

    @Override
    protected boolean hasDecodedInput() {
        return sessions != null && sessions.holdsTransfers();
    }

    @Override
    protected boolean wasRoutine() {
        return atHand == Composite.TRANSFER && sessions != null && sessions.lastWasRoutine();
    }

    @Override
    protected String describeRequest() {
        return "AMQP 1.0's " + atHand.label()
                + (sessions == null ? "" : " by " + sessions.client().describeUser());
    }

    @Override
    protected boolean finishWork() {
        return sessions == null || sessions.finishWork();
    }

    @Override
    protected void turnEnding() {
        if (sessions != null) {
            sessions.turnEnding();
        }
    }

    @Override
    protected void roomMade() {
        if (sessions != null) {
            sessions.roomMade();
        }
    }

    @Override
    public boolean isBlocked() {
        return sessions != null && sessions.isBlocked();
    }

    @Override
    public void failed(Exception cause) {
        LOG.error("Closing the connection from {}", peer(), cause);
        closeWith(ProtocolError.ofConnection(
                Condition.INTERNAL_ERROR, "the broker could not handle this; its log says why"));
    }

    @Override
    protected void ended() {
        log.closed(ending().reason(), ending().isError());
        cancel(deadline);
        cancel(heartbeat);
        release();
    }

    /** The conditions are RabbitMQ's, by which its clients decide whether to connect again. */
    @Override
    public void terminated(String reason) {
        ending().because(reason);
        closeWith(
                reason.equals(Token.EXPIRED)
                        ? ProtocolError.ofConnection(Condition.UNAUTHORIZED_ACCESS, reason)
                        : ProtocolError.ofConnection(Condition.INTERNAL_ERROR, "Connection forced: " + reason));
    }

    /** Tells the client why its connection is over. Its answer would change nothing, so it is not waited for. */
    @Override
    public void closeWith(ProtocolError error) {
        if (!isOver) {
            ending().forError(error.text());
            release();
            if (handshake.fail()) {
                out.send(0, new Close().setError(out.describe(error)), Timing.AFTER_COMMIT);
            }
            closeAfterOutput();
        }
    }

    @Override
    public void atProgress(Runnable task) {
        onProgress(task);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the connection.
    public void later(Runnable task) {
        after(Duration.ZERO, () -> {
            try {
                if (!isOver) {
                    task.run();
                }
            } catch (RuntimeException e) {
                failed(e);
            }
        });
    }

    @Override
    public CompletableFuture<Void> renewToken(String token) {
        return sasl.renew(Objects.requireNonNull(sessions).client(), token, () -> !isOver)
                .thenAccept(refused -> {
                    if (refused.isPresent()) {
                        closeWith(ProtocolError.ofConnection(Condition.UNAUTHORIZED_ACCESS, refused.get()));
                    } else if (sessions != null) {
                        sessions.reviewAccess();
                    }
                });
    }

    private boolean decodeFrame(ByteBuf in) {
        int start = in.readerIndex();
        long sizeBytes = in.getUnsignedInt(start);
        int bodyOffset = 4 * in.getUnsignedByte(start + 4);
        int channel = in.getUnsignedShort(start + 6);
        requireSound(sizeBytes, bodyOffset, in.getUnsignedByte(start + 5));
        if (in.readableBytes() < sizeBytes) {
            return false;
        }
        LinkSessions open = sessions;
        if (open != null && open.client().admit(Admission.Work.OTHER).waits()) {
            waitForDisk();
            return false;
        }
        int bodyBytes = (int) sizeBytes - bodyOffset;
        Frame frame = bodyBytes == 0
                ? null
                : Frame.of(in.nioBuffer(start + bodyOffset, bodyBytes), services.options.maxTableDepth());
        if (frame != null && open != null && open.mustWait(channel, frame)) {
            pause(Pause.HOLDING);
            return false;
        }
        in.skipBytes((int) sizeBytes);
        bytesBeforeLogin += sizeBytes;
        if (frame != null) {
            atHand = frame.type();
            handle(channel, frame);
        }
        return true;
    }

    /** An open is kept for operators to see, so it is held to the limit of a login too. */
    private void requireSound(long sizeBytes, int bodyOffset, int type) {
        int maxLoginBytes = services.options.maxLoginBytes();
        int due = handshake.hasLoggedIn() ? Frames.AMQP : Frames.SASL;
        if (sizeBytes > Frames.MAX_FRAME_BYTES) {
            throw malformed(
                    "frame size (" + sizeBytes + " bytes) > maximum frame size (" + Frames.MAX_FRAME_BYTES + " bytes)");
        } else if (bodyOffset < Frames.HEAD_BYTES || bodyOffset > sizeBytes) {
            throw malformed("the body of a frame of " + sizeBytes + " bytes cannot begin at " + bodyOffset);
        } else if (type != due) {
            throw malformed("expected a frame of type " + due + ", got one of type " + type);
        } else if (sessions == null && sizeBytes + (handshake.hasLoggedIn() ? 0 : bytesBeforeLogin) > maxLoginBytes) {
            throw malformed("more than " + maxLoginBytes + " bytes came before the connection was open");
        }
    }

    private void handle(int channel, Frame frame) {
        if (channel > handshake.maxChannel()) {
            throw malformed(
                    "channel number (" + channel + ") exceeds maximum channel number (" + handshake.maxChannel() + ")");
        } else if (sessions == null) {
            handshake.handle(frame);
        } else if (frame.type() == Composite.OPEN) {
            throw ProtocolError.ofConnection(Condition.ILLEGAL_STATE, "the connection is open already");
        } else if (frame.type() == Composite.CLOSE) {
            ending().because("the client closed it");
            release();
            out.send(0, new Close(), Timing.AFTER_COMMIT);
            closeAfterOutput();
        } else {
            sessions.handle(channel, frame);
        }
    }

    private void listen(Duration interval, int silentChecks) {
        deadline = after(interval, () -> {
            int silent = wasHeard() ? 0 : silentChecks + 1;
            if (silent < MAX_SILENT_CHECKS) {
                listen(interval, silent);
            } else {
                closeWith(ProtocolError.ofConnection(
                        Condition.RESOURCE_LIMIT_EXCEEDED,
                        "no frame received from client within idle timeout threshold"));
            }
        });
    }

    /** The longest silence is two intervals. */
    private void beat(Duration interval) {
        if (!isOver) {
            if (!outbox().wasActive()) {
                out.heartbeat();
            }
            heartbeat = after(interval, () -> beat(interval));
        }
    }

    /** Gives back all that the client holds. What it has published is still answered. */
    private void release() {
        isOver = true;
        handshake.abandon();
        LinkSessions closing = sessions;
        sessions = null;
        if (closing != null) {
            closing.close();
        }
    }

    private static ProtocolError malformed(String problem) {
        return ProtocolError.ofConnection(Condition.FRAMING_ERROR, problem);
    }
}
