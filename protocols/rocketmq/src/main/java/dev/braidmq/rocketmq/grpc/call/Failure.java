package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.Status;
import dev.braidmq.engine.value.Refusal;
import org.jspecify.annotations.Nullable;

/** A request that will not be carried out, with the code by which clients pick their exception. */
public final class Failure extends RuntimeException {
    public static final Status OK = status(Code.OK, "OK");

    private final Code code;

    public Failure(Code code, String message) {
        this(code, message, null);
    }

    public Failure(Code code, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.code = code;
    }

    public static Failure of(Refusal refusal) {
        Code code = switch (refusal.kind()) {
            case NOT_FOUND -> Code.TOPIC_NOT_FOUND;
            case ACCESS_REFUSED, LOCKED, LIMIT_REACHED -> Code.FORBIDDEN;
            case PRECONDITION_FAILED -> Code.BAD_REQUEST;
            case UNSUPPORTED -> Code.UNSUPPORTED;
            case NO_MEMORY, NO_SPACE -> Code.INTERNAL_SERVER_ERROR;
        };
        return new Failure(code, refusal.text(), refusal);
    }

    public static Status status(Code code, String message) {
        return Status.newBuilder().setCode(code).setMessage(message).build();
    }

    public Status toStatus() {
        return status(code, String.valueOf(getMessage()));
    }

    /** Returns it as gRPC's own kind of error, which is the only one that clients heed on a stream. */
    io.grpc.Status toGrpcStatus() {
        io.grpc.Status status = switch (code) {
            case UNAUTHORIZED -> io.grpc.Status.UNAUTHENTICATED;
            case FORBIDDEN -> io.grpc.Status.PERMISSION_DENIED;
            case TOO_MANY_REQUESTS -> io.grpc.Status.RESOURCE_EXHAUSTED;
            case INTERNAL_SERVER_ERROR -> io.grpc.Status.INTERNAL;
            default -> io.grpc.Status.INVALID_ARGUMENT;
        };
        return status.withDescription(getMessage());
    }
}
