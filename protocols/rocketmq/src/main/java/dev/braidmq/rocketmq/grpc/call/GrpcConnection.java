package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import dev.braidmq.shares.FairShares;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket. gRPC is given its input a frame at a time, so that it waits for admission, for its time slice and
 * for a client that does not read just as any protocol's does.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close or task leaves nothing to do.
final class GrpcConnection extends Connection implements Session.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(GrpcConnection.class);

    private static final byte[] PREFACE = ByteBufUtil.getBytes(Http2CodecUtil.connectionPrefaceBuf());

    /** The socket holds a client back, so the window for all calls together need not. */
    private static final int CONNECTION_WINDOW_BYTES = 16 << 20;

    /** Clients send a heartbeat every 10 s. */
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);

    /** How long gRPC gets to pass on the last answers to a client that has hung up. */
    private static final Duration LAST_ANSWERS_TIMEOUT = Duration.ofSeconds(1);

    final GrpcServer server;
    final ConnectionLog log;
    final FairShares.Share memory;
    final InnerChannel inner = new InnerChannel(this);

    /** What its calls have given to gRPC, and gRPC has not yet given to the outbox. */
    long unsentBytes;

    private final Channel channel;
    private final boolean overLimit;
    private final Signatures signatures;

    /** By stream. */
    private final Map<Integer, Call> calls = new HashMap<>();

    private boolean hasPreface;
    private int currentStream;
    private String lastMethod = "request";
    private @Nullable Future<?> idleTimer;
    private @Nullable Future<?> lastAnswersTimer;
    private boolean isLeaving;
    private boolean closed;

    GrpcConnection(GrpcServer server, Channel channel, boolean overLimit) {
        super(channel, server.shared.gate);
        this.server = server;
        this.channel = channel;
        this.overLimit = overLimit;
        this.log = server.shared.engine.audit().connection(new Origin("rocketmq", peer()));
        this.memory = server.openShare();
        this.signatures = new Signatures(this, server.shared.engine);
    }

    @Override
    protected void opened() {
        server.connections.add(this);
        idleTimer = after(server.shared.options.handshakeTimeout(), this::checkKnown);
    }

    @Override
    protected boolean decode(ByteBuf in) {
        if (!hasPreface) {
            return readPreface(in);
        }
        FrameHeader frame = FrameHeader.peek(in);
        if (frame == null) {
            return false;
        }
        if (frame.isTooLarge()) {
            refuseFrames("it sent an HTTP/2 frame of more than 16 KiB");
            return false;
        }
        Call call = frame.isData() ? calls.get(frame.streamId()) : null;
        if (call != null && call.admit().waits()) {
            inner.pipeline().fireChannelReadComplete();
            waitForDisk();
            return false;
        }
        currentStream = frame.streamId();
        if (call != null && frame.payloadBytes() > 0) {
            call.arriving(frame.payloadBytes(), frame.messageBytes(in, server.maxRequestBytes));
        }
        feed(in, FrameHeader.BYTES + frame.payloadBytes());
        return true;
    }

    /**
     * A call that waits for a message to arrive is answered at once. An answer that waits for the client's window is given
     * up, since the client can no longer widen that.
     */
    @Override
    protected boolean finishWork() {
        List.copyOf(calls.values()).forEach(Call::hurry);
        List<Call> served = calls.values().stream().filter(Call::isBeingServed).toList();
        if (!served.isEmpty() && served.stream().noneMatch(Call::isOpen) && lastAnswersTimer == null) {
            lastAnswersTimer = schedule(LAST_ANSWERS_TIMEOUT, this::closeAfterOutput);
        }
        return served.isEmpty();
    }

    @Override
    protected String describeRequest() {
        return "RocketMQ's " + lastMethod.substring(lastMethod.indexOf('/') + 1) + " over gRPC";
    }

    /** Whoever lacked room asks again shortly. */
    @Override
    protected void roomMade() {}

    @Override
    protected void failed(Exception cause) {
        ending().forError("the broker could not handle a request");
        LOG.error("Closing the connection from {}", peer(), cause);
        closeAfterOutput();
    }

    @Override
    protected void ended() {
        closed = true;
        log.closed(ending().reason(), ending().isError());
        cancel(idleTimer);
        cancel(lastAnswersTimer);
        server.connections.remove(this);
        List.copyOf(calls.values()).forEach(Call::end);
        signatures.sessions().forEach(Session::close);
        memory.release();
        channel.eventLoop().execute(inner::abort);
    }

    /** Its clients reconnect, and are refused then if they must be. */
    @Override
    public void terminated(String reason) {
        ending().because(reason);
        closeAfterOutput();
    }

    /** Takes a call whose headers have just been read. */
    ServerCall.Listener<byte[]> begin(ServerCall<byte[], byte[]> grpc, Metadata headers) {
        if (calls.containsKey(currentStream)) {
            giveUp("it began two calls on one stream");
            return new ServerCall.Listener<>() {};
        }
        String name = grpc.getMethodDescriptor().getFullMethodName();
        Methods.Method method = server.methods.find(name);
        Call call = new Call(this, currentStream, grpc, headers, method);
        calls.put(currentStream, call);
        call.attempt(() -> {
            call.open(() -> sessionOf(headers));
            if (method == null) {
                server.unserved.note(name, host(), call.clientId());
                call.abort(Status.UNIMPLEMENTED.withDescription("Braid does not serve this; see docs/rocketmq.md"));
            } else {
                lastMethod = name;
            }
        });
        return call.listener();
    }

    /** Hears that a call holds nothing any more. A client that has only been refused is then sent away. */
    void forget(int streamId) {
        calls.remove(streamId);
        workDone();
        if (isLeaving && calls.isEmpty() && signatures.sessions().isEmpty()) {
            schedule(Duration.ZERO, this::closeAfterOutput);
        }
    }

    /** Has the client make its next calls on a new connection, and ends those that would go on. */
    void goAway() {
        if (hasPreface) {
            ending().because("the node is handing over");
            inner.close();
            List.copyOf(calls.values()).forEach(Call::hurry);
        }
    }

    /** Hears that gRPC has closed its side, which it does unasked only for an error. */
    void http2Ended() {
        if (!closed) {
            refuseFrames("it broke a rule of HTTP/2");
        }
    }

    /** Ends the connection for a client's fault, without waiting for it. */
    void giveUp(String reason) {
        ending().forError(reason);
        closeNow();
    }

    /** Runs a task after a delay, unless the connection has ended. */
    Future<?> schedule(Duration delay, Runnable task) {
        return after(delay, () -> guard(task));
    }

    /** Runs work that gRPC has called for. gRPC would swallow whatever is thrown. */
    void guard(Runnable work) {
        try {
            if (!closed) {
                work.run();
            }
        } catch (RuntimeException e) {
            failed(e);
        } catch (Error e) {
            server.shared.gate.abandon(e);
            throw e;
        }
    }

    InetSocketAddress remote() {
        return (InetSocketAddress) channel.remoteAddress();
    }

    InetSocketAddress reached() {
        return (InetSocketAddress) channel.localAddress();
    }

    private String host() {
        return NetUtil.toAddressString(remote().getAddress());
    }

    private Session sessionOf(Metadata headers) {
        try {
            if (overLimit) {
                throw new Failure(Code.TOO_MANY_REQUESTS, "the connection limit (--max-connections) is reached");
            } else if (server.shared.options.requiresTls() && !hasTls()) {
                throw new Failure(Code.FORBIDDEN, "this broker requires TLS with a client certificate");
            }
            return signatures.sessionOf(headers);
        } catch (Failure | Refusal e) {
            if (signatures.sessions().isEmpty()) {
                ending().forError(String.valueOf(e.getMessage()));
                isLeaving = true;
            }
            throw e;
        }
    }

    private boolean readPreface(ByteBuf in) {
        int count = Math.min(in.readableBytes(), PREFACE.length);
        if (!ByteBufUtil.equals(in, in.readerIndex(), Unpooled.wrappedBuffer(PREFACE), 0, count)) {
            ending().forError("it does not speak gRPC; RocketMQ's remoting clients need --rocketmq-port");
            closeAfterOutput();
        } else if (count == PREFACE.length) {
            hasPreface = true;
            server.listener.accept(inner);
            inner.widenWindow(0, CONNECTION_WINDOW_BYTES);
            feed(in, count);
        }
        return hasPreface;
    }

    /** gRPC gets a copy, or the few bytes of an unfinished request would keep all the buffer that they were read into. */
    private void feed(ByteBuf in, int sizeBytes) {
        byte[] bytes = new byte[sizeBytes];
        in.readBytes(bytes);
        inner.pipeline().fireChannelRead(Unpooled.wrappedBuffer(bytes));
        if (FrameHeader.peek(in) == null) {
            inner.pipeline().fireChannelReadComplete();
        }
    }

    private void refuseFrames(String reason) {
        ending().forError(reason);
        closeAfterOutput();
    }

    private void checkKnown() {
        if (signatures.sessions().isEmpty()
                && (overLimit
                        || server.shared
                                .engine
                                .logins()
                                .anonymous(isFromLoopback())
                                .isEmpty())) {
            giveUp("no signed call came within --handshake-timeout");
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
}
