package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Connection;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.FrameReader;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's stream: its frames, who signed them, and its end. There is no handshake. */
public final class RocketMqConnection extends Connection implements Session.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(RocketMqConnection.class);

    /** A larger frame waits for room among {@link LargeFrames}. */
    private static final int SMALL_FRAME_BYTES = 128 << 10;

    /** How long it may then keep that room without being complete. */
    private static final Duration LARGE_FRAME_TIMEOUT = Duration.ofSeconds(30);

    /** Clients send a heartbeat every 30 s. */
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);

    /** How many requests may be waiting for the disk before no more are read. */
    static final int MAX_ERRANDS = 16;

    /** The first release of the client that acts on {@code GO_AWAY}. Earlier ones are served until they are closed. */
    private static final int VERSION_5_3_2 = 477;

    public final RocketMqServer server;
    public final Output output;
    public final Addresses addresses;
    final ConnectionLog log;

    private final Channel channel;
    private final boolean overLimit;
    private final Authenticator authenticator;
    private LargeFrames.@Nullable Claim claim;
    private @Nullable Future<?> frameTimer;
    private @Nullable Caller lastCaller;
    private int lastCode;
    private @Nullable Future<?> idleTimer;
    private int pendingReads;
    private int relayed;
    private boolean closed;

    public RocketMqConnection(RocketMqServer server, Channel channel, boolean overLimit) {
        super(channel, server.gate);
        this.server = server;
        this.channel = channel;
        this.overLimit = overLimit;
        this.addresses = Addresses.of(channel, server.options);
        this.log = server.engine.audit().connection(new Origin("rocketmq", peer()));
        this.output = new Output(this);
        this.authenticator = new Authenticator(this);
    }

    @Override
    protected void opened() {
        idleTimer = after(server.options.handshakeTimeout(), this::checkIdle);
    }

    @Override
    protected boolean decode(ByteBuf in) {
        int size;
        Frame frame;
        try {
            size = FrameReader.sizeOf(in);
            if (size == 0 || in.readableBytes() < size) {
                makeRoom(size);
                return false;
            }
            cancel(frameTimer);
            frame = server.reader.read(in);
        } catch (Rejection malformed) {
            closeWith(Frame.request(0, -1), malformed);
            return false;
        }
        if (mustWait(frame)) {
            waitForDisk();
            return false;
        }
        in.skipBytes(size);
        handle(frame);
        releaseRoom();
        return true;
    }

    /** A pull that waits for a message to arrive is answered at once. */
    @Override
    protected boolean finishWork() {
        authenticator.all().forEach(caller -> caller.pulls.hurry());
        boolean owesReplies = relayed > 0 || authenticator.all().stream().anyMatch(caller -> caller.pulls.areWaiting());
        return pendingReads == 0 && (!owesReplies || isOutputLost());
    }

    @Override
    protected String describeRequest() {
        return "RocketMQ's request " + lastCode
                + (lastCaller == null ? "" : " by " + lastCaller.session.describeUser());
    }

    @Override
    protected void roomMade() {
        authenticator.all().forEach(caller -> caller.pulls.roomMade());
    }

    /** A frame cannot follow half of another, so the reason for a failed read is only in the log. */
    @Override
    protected void failed(Exception cause) {
        ending().forError(
                        cause instanceof IOException
                                ? String.valueOf(cause.getMessage())
                                : "the broker could not handle a request");
        if (cause instanceof IOException) {
            closeNow();
        } else {
            LOG.error("Closing the connection from {}", peer(), cause);
            closeAfterOutput();
        }
    }

    @Override
    protected void ended() {
        log.closed(ending().reason(), ending().isError());

        closed = true;
        cancel(idleTimer);
        releaseRoom();
        authenticator.all().forEach(Caller::close);
        output.close();
    }

    /** RocketMQ has no frame for this. Its clients reconnect, and are refused then if they must be. */
    @Override
    public void terminated(String reason) {
        ending().because(reason);
        closeAfterOutput();
    }

    /** Returns the host and port that this client's routes are to name now. */
    public String addressForRoutes() {
        InetSocketAddress reached = (InetSocketAddress) channel.localAddress();
        return Addresses.brokerAt(server.options.detour().apply(reached), server.options);
    }

    /** Returns the client's address without its port. */
    String host() {
        return ((InetSocketAddress) channel.remoteAddress()).getAddress().getHostAddress();
    }

    /** Runs a task after the input that has come together, or after a delay, unless the connection has ended. */
    public Future<?> schedule(Duration delay, Runnable task) {
        Runnable guarded = () -> {
            try {
                if (!closed) {
                    task.run();
                }
            } catch (RuntimeException e) {
                failed(e);
            }
        };
        return delay.isZero() ? channel.eventLoop().submit(guarded) : after(delay, guarded);
    }

    /** Hears that a request has begun or, if negative, ceased to wait for the disk. */
    void countPendingReads(int change) {
        pendingReads += change;
        workDone();
        if (pendingReads < MAX_ERRANDS) {
            resume(Pause.ANSWER);
        } else if (!closed) {
            pause(Pause.ANSWER);
        }
    }

    /** Hears that a request has begun or, if negative, ceased to wait for another client's answer. */
    void countRelayed(int change) {
        relayed += change;
        workDone();
    }

    /** A send that is bound to fail for lack of space need not wait. */
    private boolean mustWait(Frame frame) {
        boolean isSend = !frame.isResponse() && server.requests.addsMessages(frame.code());
        return authenticator
                .admit(isSend ? Admission.Work.PUBLISH : Admission.Work.OTHER)
                .waits();
    }

    private void handle(Frame frame) {
        lastCode = frame.code();
        if (frame.isResponse()) {
            output.answered(frame);
        } else if (overLimit) {
            closeWith(frame, new Rejection(Result.UNAVAILABLE, "the connection limit (--max-connections) is reached"));
        } else if (server.options.requiresTls() && !hasTls()) {
            closeWith(frame, new Rejection(Result.FORBIDDEN, "this broker requires TLS with a client certificate"));
        } else if (server.isHandingOver() && !frame.isOneWay() && frame.version() >= VERSION_5_3_2) {
            output.send(
                    Frame.response(Result.GO_AWAY)
                            .remark("the lead is changing hands")
                            .answering(frame),
                    List.of());
        } else {
            Caller caller;
            try {
                caller = authenticator.of(frame);
            } catch (Rejection refused) {
                closeWith(frame, refused);
                return;
            }
            lastCaller = caller;
            server.requests.handle(new Request(caller, frame));
        }
    }

    private void closeWith(Frame request, Rejection reason) {
        ending().forError(String.valueOf(reason.getMessage()));
        if (!request.isOneWay()) {
            output.send(reason.toResponse().answering(request), List.of());
        }
        closeAfterOutput();
    }

    private void makeRoom(int frameBytes) {
        boolean known = authenticator.isKnown();
        if (claim != null || frameBytes <= (known ? SMALL_FRAME_BYTES : server.options.maxLoginBytes())) {
            return;
        }
        LargeFrames room = known ? server.largeFrames : server.unauthenticatedFrames;
        if (frameBytes > room.totalBytes) {
            throw new Rejection(Result.FORBIDDEN, "a first request may have at most " + room.totalBytes + " bytes");
        }
        pause(Pause.HOLDING);
        claim = room.claim(frameBytes, () -> {
            resume(Pause.HOLDING);
            frameTimer = after(LARGE_FRAME_TIMEOUT, () -> giveUp("a large frame took too long to arrive"));
        });
    }

    private void releaseRoom() {
        cancel(frameTimer);
        frameTimer = null;
        if (claim != null) {
            claim.release();
            claim = null;
        }
    }

    /** The first look is after the time for a handshake. A client that is trusted may be silent until the next. */
    private void checkIdle() {
        if (overLimit || !authenticator.isKnown()) {
            giveUp("no signed request came within --handshake-timeout");
        } else {
            awaitInput();
        }
    }

    private void awaitInput() {
        idleTimer = after(IDLE_TIMEOUT, () -> {
            if (wasHeard()) {
                awaitInput();
            } else {
                ending().because("it was idle");
                closeNow();
            }
        });
    }

    private void giveUp(String reason) {
        if (hasSpoken()) {
            ending().forError(reason);
        }
        closeNow();
    }
}
