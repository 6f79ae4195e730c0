package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.HeartbeatResponse;
import com.google.protobuf.MessageLite;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call: who made it, what it holds, and the way to answer it. Owned by the engine thread. */
public final class Call {
    private static final Metadata.Key<String> CLIENT_ID = header("x-mq-client-id");
    private static final int MAX_ID_LENGTH = 1024;

    /** About what gRPC and HTTP/2 keep for a call. */
    private static final int OWN_BYTES = 3072;

    /** How much of a connection's output may wait for the client's window before it is given no more messages. */
    private static final int MAX_UNSENT_BYTES = 1 << 20;

    private final GrpcConnection connection;
    private final int streamId;
    private final ServerCall<byte[], byte[]> grpc;
    private final Methods.@Nullable Method method;
    private final String clientId;
    private final @Nullable Deadline deadline = Context.current().getDeadline();
    private final RequestRoom room;
    private final List<Runnable> onEnd = new ArrayList<>(0);
    private Runnable onHurry = () -> {};
    private @Nullable Session session;
    private long heldBytes;
    private long unsentBytes;
    private boolean isArriving;
    private boolean hasRequest;
    private boolean hasHeaders;
    private boolean isAnswered;
    private boolean ended;

    Call(
            GrpcConnection connection,
            int streamId,
            ServerCall<byte[], byte[]> grpc,
            Metadata headers,
            Methods.@Nullable Method method) {
        this.connection = connection;
        this.streamId = streamId;
        this.grpc = grpc;
        this.method = method;
        this.clientId = Objects.requireNonNullElse(headers.get(CLIENT_ID), "");
        this.room = new RequestRoom(connection, streamId);
    }

    static Metadata.Key<String> header(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    public Session session() {
        return Objects.requireNonNull(session);
    }

    public RocketMqServer server() {
        return connection.server.shared;
    }

    public Connection connection() {
        return connection;
    }

    public InetSocketAddress remote() {
        return connection.remote();
    }

    public InetSocketAddress reached() {
        return connection.reached();
    }

    public String clientId() {
        return clientId;
    }

    /** Returns how long the client will still wait for the answer. */
    public long remainingMillis() {
        return deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(TimeUnit.MILLISECONDS);
    }

    /** Whether it can still be answered. */
    public boolean isOpen() {
        return !isAnswered && !ended;
    }

    /** Whether the client may be sent messages now. */
    public boolean hasRoom() {
        return connection.unsentBytes < MAX_UNSENT_BYTES && connection.takesDeliveries();
    }

    /** Notes that so many more bytes are held until the call ends or, if negative, fewer. It fails if that is too much. */
    public void hold(long bytes) {
        requireRoom(bytes);
        connection.memory.add(bytes);
        heldBytes += bytes;
    }

    /** Fails unless the connection may hold so many more bytes. */
    public void requireRoom(long bytes) {
        if (bytes > 0 && bytes > connection.memory.room()) {
            throw new Failure(Code.TOO_MANY_REQUESTS, "this connection's calls hold as much memory as they may");
        }
    }

    /** Sends one of several responses. Like all output, it waits for the commit of what has been done. */
    public void send(MessageLite response) {
        if (!isOpen()) {
            return;
        }
        if (!hasHeaders) {
            hasHeaders = true;
            grpc.sendHeaders(new Metadata());
        }
        byte[] bytes = response.toByteArray();
        if (isStream() && grpc.isReady()) {
            // gRPC does not say when a stream's output has left, only that little of it is waiting.
            countUnsent(-unsentBytes);
        } else if (isStream()) {
            requireRoom(bytes.length);
        }
        countUnsent(bytes.length);
        grpc.sendMessage(bytes);
    }

    /** Sends the only response, or the last. */
    public void answer(MessageLite response) {
        send(response);
        abort(Status.OK);
    }

    /** Runs a task when the call has been answered or given up, and its output has gone to the outbox. */
    public void onEnd(Runnable task) {
        if (ended) {
            task.run();
        } else {
            onEnd.add(task);
        }
    }

    /** Says how to end a call that waits, when the client or the node is leaving. */
    public void onHurry(Runnable task) {
        onHurry = task;
    }

    /** Runs a task after a delay, if the call is still open. */
    public Future<?> after(Duration delay, Runnable task) {
        return connection.schedule(delay, () -> {
            if (isOpen()) {
                attempt(task);
            }
        });
    }

    /** Ends the connection after a delay, for a call that holds what others wait for. */
    public Future<?> giveUpAfter(Duration delay, String reason) {
        return connection.schedule(delay, () -> connection.giveUp(reason));
    }

    /** Does some work, and answers with the reason if it is refused. */
    public void attempt(Runnable work) {
        connection.guard(() -> {
            try {
                work.run();
            } catch (Failure | Refusal e) {
                fail(e);
            }
        });
    }

    /** Goes on once the engine has a result. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback leaves nothing to throw.
    public <T> void when(CompletableFuture<T> result, Consumer<T> then) {
        result.whenComplete((value, failure) -> attempt(() -> {
            if (failure == null) {
                then.accept(value);
            } else {
                fail(failure instanceof CompletionException ? Objects.requireNonNull(failure.getCause()) : failure);
            }
        }));
    }

    public void fail(Throwable cause) {
        if (cause instanceof Failure failure && isStream()) {
            abort(failure.toGrpcStatus());
        } else if (cause instanceof Failure failure) {
            // Every kind of response has its status as its first field, so this one reads as any.
            answer(HeartbeatResponse.newBuilder().setStatus(failure.toStatus()).build());
        } else if (cause instanceof Refusal refusal) {
            fail(Failure.of(refusal));
        } else if (cause instanceof IOException) {
            fail(new Failure(Code.INTERNAL_SERVER_ERROR, "stored data cannot be read: " + cause.getMessage()));
        } else if (cause instanceof CancellationException) {
            abort(Status.UNAVAILABLE.withDescription("the broker has given up this call; make it again"));
        } else {
            throw new IllegalStateException(grpc.getMethodDescriptor().getFullMethodName() + " failed", cause);
        }
    }

    /** Takes the call on, or fails. One that there is no room for gets an answer that flow control cannot hold up. */
    void open(Supplier<Session> caller) {
        if (!connection.memory.tryAdd(OWN_BYTES)) {
            abort(Status.RESOURCE_EXHAUSTED.withDescription("this connection has too many calls at once"));
            return;
        }
        heldBytes = OWN_BYTES;
        session = caller.get();
        if (clientId.isEmpty() || clientId.length() > MAX_ID_LENGTH) {
            throw new Failure(
                    Code.CLIENT_ID_REQUIRED, "x-mq-client-id must have 1 to " + MAX_ID_LENGTH + " characters");
        }
    }

    /** Says whether more of its request may be read. A send that is bound to fail for lack of space need not wait. */
    Admission admit() {
        if (!isOpen() || method == null) {
            return Admission.GO;
        }
        return session().admit(method.kind() == Methods.Kind.SEND ? Admission.Work.PUBLISH : Admission.Work.OTHER);
    }

    /** Hears of a frame of data before gRPC does. The size is that of the request, if this is its first frame. */
    void arriving(int payloadBytes, long requestBytes) {
        attempt(() -> {
            if (!room.add(payloadBytes)) {
                refuseInput();
            } else if (!isArriving && isOpen()) {
                isArriving = true;
                int maxBytes = connection.server.maxRequestBytes;
                if (requestBytes > maxBytes && !isStream()) {
                    throw new Failure(
                            Code.MESSAGE_BODY_TOO_LARGE,
                            "a request may have at most " + maxBytes + " bytes (--max-message-size)");
                }
                room.reserve(isStream() ? 0 : (int) requestBytes, () -> grpc.request(1));
            }
        });
    }

    /** Whether its request has been read, and its answer is not yet in the outbox. */
    boolean isBeingServed() {
        return hasRequest && !isStream();
    }

    void hurry() {
        if (isOpen()) {
            attempt(isStream() ? () -> abort(Status.OK) : onHurry);
        }
    }

    /** Ends the responses with gRPC's own status. */
    void abort(Status status) {
        if (isOpen()) {
            isAnswered = true;
            grpc.close(status, new Metadata());
            connection.workDone();
        }
    }

    /** Lets go of everything. */
    void end() {
        if (!ended) {
            ended = true;
            room.release();
            countUnsent(-unsentBytes);
            connection.memory.add(-heldBytes);
            onEnd.forEach(Runnable::run);
            connection.forget(streamId);
        }
    }

    ServerCall.Listener<byte[]> listener() {
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(byte[] request) {
                attempt(() -> take(request));
            }

            @Override
            public void onHalfClose() {
                connection.guard(() -> {
                    if (isStream() || !hasRequest) {
                        abort(isStream() ? Status.OK : Status.INTERNAL.withDescription("the call has no request"));
                    }
                });
            }

            @Override
            public void onReady() {
                if (isStream() && !ended) {
                    countUnsent(-unsentBytes);
                }
            }

            @Override
            public void onCancel() {
                connection.guard(Call.this::end);
            }

            @Override
            public void onComplete() {
                connection.guard(Call.this::end);
            }
        };
    }

    /** gRPC keeps what arrives until the call has ended, which a client that reads nothing can put off. */
    private void refuseInput() {
        if (isAnswered && unsentBytes > 0) {
            connection.giveUp("it sent more than there is room for, and did not take its answers");
        } else {
            abort(Status.RESOURCE_EXHAUSTED.withDescription("this connection has too many unfinished requests"));
        }
    }

    private void take(byte[] request) {
        room.release();
        hasRequest = true;
        if (isOpen() && method != null) {
            method.handler().handle(this, request);
            if (isStream() && isOpen()) {
                grpc.request(1);
            }
        }
    }

    private boolean isStream() {
        return method != null && method.kind() == Methods.Kind.STREAM;
    }

    private void countUnsent(long bytes) {
        unsentBytes += bytes;
        connection.unsentBytes += bytes;
        connection.memory.add(bytes);
    }
}
