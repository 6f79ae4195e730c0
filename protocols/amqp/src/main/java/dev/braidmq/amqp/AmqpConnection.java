package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.broker.protocol.SaslLogin;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Outbox.Timing;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection: it cuts the input into frames, decides when each may be handled, and opens and closes. */
final class AmqpConnection extends Connection implements Session.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpConnection.class);
    private static final Duration CLOSE_OK_TIMEOUT = Duration.ofSeconds(30);

    /** A client is listened for once an interval, so it is dropped after two to three intervals of silence. */
    private static final int MAX_SILENT_CHECKS = 2;

    private static final int SMALL_FRAME_BYTES = 4096;

    private enum Phase {
        AWAITING_HEADER,
        HANDSHAKE,
        OPEN,
        /** The broker has sent {@code connection.close}, and ignores all but the answer. */
        CLOSING
    }

    final Output output;
    final ConnectionLog log;
    final SaslLogin sasl;

    private final AmqpProtocol protocol;
    private final Engine engine;
    private final Handshake handshake;
    private Phase phase = Phase.AWAITING_HEADER;
    private @Nullable Channels channels;
    private @Nullable HeldFrames held;
    private @Nullable Future<?> deadline;
    private @Nullable Future<?> heartbeat;
    private long bytesBeforeLogin = Long.BYTES;
    private int methodAtHand;
    private int silentChecks;
    private boolean lastWasOfAPublish;

    /** How many more frames the admission of the last publish covers: its header and one of its body, if they are small. */
    private int admittedFrames;

    private int admittedChannel;

    AmqpConnection(AmqpProtocol protocol, Channel channel, boolean overLimit) {
        super(channel, protocol.gate);
        this.protocol = protocol;
        this.engine = protocol.engine;
        this.log = engine.audit().connection(new Origin("amqp", peer()));
        this.sasl = new SaslLogin(engine.logins(), this, log.origin(), protocol.options.loginField());
        this.output = new Output(protocol, outbox());
        this.handshake = new Handshake(this, protocol, overLimit);
    }

    @Override
    protected void opened() {
        setDeadline(protocol.options.handshakeTimeout(), () -> {
            LOG.debug("{} did not finish its handshake in time", peer());
            if (phase == Phase.HANDSHAKE) {
                abort(new AmqpException(
                        ReplyCode.NOT_ALLOWED, "the handshake took longer than --handshake-timeout", Methods.NONE));
            }
            setDeadline(phase == Phase.CLOSING ? Duration.ofSeconds(1) : Duration.ZERO, this::closeNow);
        });
    }

    void opened(Session session) {
        cancel(deadline);
        log.opened(session.rights().actor(), hasTls());
        channels = new Channels(this, protocol, handshake, session);
        phase = Phase.OPEN;
    }

    @Override
    protected boolean decode(ByteBuf in) {
        if (phase == Phase.AWAITING_HEADER) {
            return readProtocolHeader(in);
        }
        int frameBytes = wholeFrameBytes(in);
        if (frameBytes == 0) {
            return false;
        }
        int start = in.readerIndex();
        int type = in.getUnsignedByte(start);
        int channel = in.getUnsignedShort(start + 1);
        boolean hasMethod = type == Frames.METHOD && frameBytes >= Frames.OVERHEAD_BYTES + Integer.BYTES;
        int method = hasMethod ? in.getInt(start + Frames.HEAD_BYTES) : Methods.NONE;
        if (phase == Phase.OPEN && channels != null && !isAdmittedAlready(type, channel, frameBytes)) {
            Admission admission =
                    type == Frames.HEARTBEAT ? Admission.GO : channels.session.admit(workOf(type, method));
            if (mustHold(channels, type, channel, method, admission)) {
                return hold(in, frameBytes, type, channel, method);
            }
            if (admission.waits()) {
                waitForDisk();
                return false;
            }
        }
        in.skipBytes(frameBytes);
        bytesBeforeLogin += frameBytes;
        methodAtHand = method;
        lastWasOfAPublish = HeldFrames.isPublishing(type, method);
        admittedFrames = method == Methods.BASIC_PUBLISH ? 2 : Math.max(0, admittedFrames - 1);
        admittedChannel = method == Methods.BASIC_PUBLISH ? channel : admittedChannel;
        try {
            int maxDepth = protocol.options.maxTableDepth();
            handle(type, channel, new WireReader(in, start + Frames.HEAD_BYTES, start + frameBytes - 1, maxDepth));
        } catch (AmqpException error) {
            closeWith(error);
        }
        return true;
    }

    @Override
    protected boolean wasRoutine() {
        return lastWasOfAPublish
                && channels != null
                && !channels.session.publisher().lastWasWide();
    }

    @Override
    protected String describeRequest() {
        String user = channels == null ? "" : " by " + channels.session.describeUser();
        return "AMQP's " + Methods.show(methodAtHand == Methods.NONE ? Methods.BASIC_PUBLISH : methodAtHand) + user;
    }

    @Override
    protected boolean finishWork() {
        if (held != null && channels != null) {
            channels.abandonConsumers(held);
        }
        return held == null;
    }

    @Override
    protected void turnEnding() {
        if (channels != null) {
            channels.sendConfirms();
        }
    }

    @Override
    protected void roomMade() {
        if (channels != null) {
            channels.resumeConsumers();
        }
    }

    /** A body that failed half sent leaves the client expecting the rest, so there is no waiting for its answer. */
    @Override
    protected void failed(Exception cause) {
        String text = "the broker could not handle this; its log says why";
        if (cause instanceof IOException) {
            text = String.valueOf(cause.getMessage());
        } else {
            LOG.error("Closing the connection from {}", peer(), cause);
        }
        abort(new AmqpException(ReplyCode.INTERNAL_ERROR, text, Methods.NONE));
    }

    /** A client that has been sent {@code connection.close} gets to answer it. */
    @Override
    protected void stopping() {
        if (phase != Phase.CLOSING) {
            closeAfterOutput();
        }
    }

    @Override
    protected void ended() {
        log.closed(ending().reason(), ending().isError());

        cancel(deadline);
        cancel(heartbeat);
        release();
    }

    @Override
    public void terminated(String reason) {
        closeWith(new AmqpException(ReplyCode.CONNECTION_FORCED, reason, Methods.NONE));
    }

    /** Tells the client why its connection is over, and waits for it to agree. */
    void closeWith(AmqpException error) {
        if (phase == Phase.CLOSING) {
            return;
        }
        if (error.code() == ReplyCode.CONNECTION_FORCED) {
            ending().because(error.text());
        } else {
            ending().forError(error.text());
        }
        release();
        if (error.code() == ReplyCode.ACCESS_REFUSED && !handshake.hasLoggedIn() && !handshake.hearsRefusedLogin()) {
            closeAfterOutput();
            return;
        }
        output.close(0, Methods.CONNECTION_CLOSE, error, methodAtHand);
        if (handshake.hasLoggedIn()) {
            setDeadline(CLOSE_OK_TIMEOUT, this::closeNow);
        }
    }

    boolean isOpen() {
        return phase == Phase.OPEN;
    }

    void startHeartbeats(int intervalSeconds) {
        if (intervalSeconds > 0) {
            scheduleBeat(intervalSeconds, 1);
        }
    }

    private void scheduleBeat(int intervalSeconds, long number) {
        heartbeat = after(Duration.ofMillis(500L * intervalSeconds), () -> beat(intervalSeconds, number));
    }

    /** Runs twice an interval. The first heartbeat is sent in spite of the handshake, and later ones if nothing else was. */
    private void beat(int intervalSeconds, long number) {
        if (number % 2 == 0) {
            silentChecks = wasHeard() ? 0 : silentChecks + 1;
        }
        if (silentChecks >= MAX_SILENT_CHECKS) {
            ending().forError("it missed two heartbeats of " + intervalSeconds + " s");
            closeNow();
            return;
        }
        scheduleBeat(intervalSeconds, number + 1);
        if (!outbox().wasActive() || number == 1) {
            output.heartbeat();
        }
    }

    private boolean readProtocolHeader(ByteBuf in) {
        if (in.readableBytes() < Long.BYTES) {
            return false;
        }
        if (in.readLong() == Frames.PROTOCOL_HEADER) {
            phase = Phase.HANDSHAKE;
            handshake.start();
        } else {
            outbox().buffer(Long.BYTES, Timing.AT_ONCE).writeLong(Frames.PROTOCOL_HEADER);
            closeAfterOutput();
        }
        return true;
    }

    /** Returns the size of the next frame if all of it is there and it is sound, and otherwise 0. */
    private int wholeFrameBytes(ByteBuf in) {
        if (in.readableBytes() < Frames.HEAD_BYTES) {
            return 0;
        }
        long payloadBytes = in.getUnsignedInt(in.readerIndex() + 3);
        long frameBytes = payloadBytes + Frames.OVERHEAD_BYTES;
        if (!handshake.hasLoggedIn() && bytesBeforeLogin + frameBytes > protocol.options.maxLoginBytes()) {
            return malformed("more than " + protocol.options.maxLoginBytes() + " bytes came before the login");
        }
        // Like RabbitMQ, allow for clients that take the limit to be on the payload.
        if (payloadBytes > handshake.frameBytes()) {
            return malformed("a frame of " + frameBytes + " bytes is larger than frame_max " + handshake.frameBytes());
        }
        if (in.readableBytes() < frameBytes) {
            return 0;
        }
        boolean ends = in.getUnsignedByte(in.readerIndex() + (int) frameBytes - 1) == Frames.END;
        return ends ? (int) frameBytes : malformed("a frame lacks its end marker");
    }

    private int malformed(String problem) {
        abort(new AmqpException(ReplyCode.FRAME_ERROR, problem, Methods.NONE));
        return 0;
    }

    /** Closes without waiting for an answer, since no further frame can be trusted. */
    private void abort(AmqpException error) {
        closeWith(error);
        closeAfterOutput();
    }

    private boolean isAdmittedAlready(int type, int channel, int frameBytes) {
        return admittedFrames > 0
                && held == null
                && type != Frames.METHOD
                && channel == admittedChannel
                && frameBytes <= SMALL_FRAME_BYTES;
    }

    private static Admission.Work workOf(int type, int method) {
        if (method == Methods.BASIC_PUBLISH) {
            return Admission.Work.PUBLISH;
        }
        return HeldFrames.isPublishing(type, method) || method == Methods.TX_COMMIT
                ? Admission.Work.FINISH_PUBLISH
                : Admission.Work.OTHER;
    }

    private boolean mustHold(Channels open, int type, int channel, int method, Admission admission) {
        if (held != null) {
            return held.mustHold(type, channel, method, open.isConfirming(channel));
        }
        return method == Methods.BASIC_PUBLISH
                ? admission.refuses()
                : HeldFrames.isPublishing(type, method)
                        && engine.admit(Admission.Work.PUBLISH).refuses();
    }

    private boolean hold(ByteBuf in, int frameBytes, int type, int channel, int method) {
        if (held == null) {
            held = new HeldFrames(protocol.heldFrames.open());
            onProgress(this::unblockIfRoom);
            if (handshake.hearsBlocks()) {
                output.sendAtOnce(0, Methods.CONNECTION_BLOCKED, out -> out.shortString("low on disk"));
            }
        }
        if (held.isFull()) {
            pause(Pause.HOLDING);
            return false;
        }
        held.hold(in, frameBytes, type, channel, method);
        return true;
    }

    @Override
    public boolean isBlocked() {
        return held != null;
    }

    private void unblockIfRoom() {
        if (held != null && engine.admit(Admission.Work.PUBLISH).refuses()) {
            onProgress(this::unblockIfRoom);
        } else if (held != null) {
            unread(held.take());
            held = null;
            resume(Pause.HOLDING);
            if (handshake.hearsBlocks()) {
                output.sendAtOnce(0, Methods.CONNECTION_UNBLOCKED, out -> {});
            }
        }
    }

    private void handle(int type, int channel, WireReader in) {
        if (type == Frames.METHOD && channel == 0) {
            handleOwn(in.integer(), in);
        } else if (phase == Phase.CLOSING) {
            return;
        } else if (!Frames.isKnown(type, in.remaining())) {
            throw new AmqpException(
                    ReplyCode.FRAME_ERROR,
                    "unknown frame of type " + type + " with " + in.remaining() + " bytes on channel " + channel);
        } else if (type == Frames.HEARTBEAT && channel == 0) {
            return;
        } else if (channels == null || channel == 0 || type == Frames.HEARTBEAT) {
            throw new AmqpException(ReplyCode.UNEXPECTED_FRAME, "unexpected frame on channel " + channel);
        } else {
            channels.handle(type, channel, in, held != null && held.holdsAnyOf(channel));
        }
    }

    private void handleOwn(int method, WireReader in) {
        if (method == Methods.CONNECTION_CLOSE) {
            ending().because("the client closed it");
            release();
            output.reply(0, Methods.CONNECTION_CLOSE_OK);
            closeAfterOutput();
        } else if (phase == Phase.CLOSING) {
            if (method == Methods.CONNECTION_CLOSE_OK) {
                closeNow();
            }
        } else if (phase == Phase.HANDSHAKE) {
            handshake.handle(method, in);
        } else if (method == Methods.CONNECTION_UPDATE_SECRET) {
            SecretUpdate.handle(this, Objects.requireNonNull(channels).session, in.longString());
        } else {
            throw new AmqpException(ReplyCode.CHANNEL_ERROR, "unexpected " + Methods.show(method) + " on channel 0");
        }
    }

    /** Gives back all that the client holds. What it has published is still confirmed. */
    private void release() {
        phase = Phase.CLOSING;
        handshake.abandon();
        Channels closing = channels;
        channels = null;
        if (closing != null) {
            closing.close();
        }
        if (held != null) {
            held.take().release();
            held = null;
        }
        resume(Pause.HOLDING);
        resume(Pause.ANSWER);
    }

    private void setDeadline(Duration delay, Runnable task) {
        cancel(deadline);
        deadline = after(delay, task);
    }
}
