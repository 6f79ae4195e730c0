package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.value.Refusal;

/** The names of the errors that the transport gives. */
public final class Condition {
    public static final String INTERNAL_ERROR = "amqp:internal-error";
    public static final String NOT_FOUND = "amqp:not-found";
    public static final String UNAUTHORIZED_ACCESS = InvalidInput.UNAUTHORIZED_ACCESS;
    public static final String RESOURCE_LIMIT_EXCEEDED = "amqp:resource-limit-exceeded";
    public static final String NOT_ALLOWED = "amqp:not-allowed";
    public static final String INVALID_FIELD = InvalidInput.INVALID_FIELD;
    public static final String NOT_IMPLEMENTED = "amqp:not-implemented";
    public static final String RESOURCE_LOCKED = "amqp:resource-locked";
    public static final String PRECONDITION_FAILED = "amqp:precondition-failed";
    public static final String RESOURCE_DELETED = "amqp:resource-deleted";
    public static final String ILLEGAL_STATE = "amqp:illegal-state";
    public static final String FRAME_SIZE_TOO_SMALL = "amqp:frame-size-too-small";
    public static final String FRAMING_ERROR = "amqp:connection:framing-error";
    public static final String WINDOW_VIOLATION = "amqp:session:window-violation";
    public static final String HANDLE_IN_USE = "amqp:session:handle-in-use";
    public static final String UNATTACHED_HANDLE = "amqp:session:unattached-handle";
    public static final String TRANSFER_LIMIT_EXCEEDED = "amqp:link:transfer-limit-exceeded";
    public static final String MESSAGE_SIZE_EXCEEDED = InvalidInput.MESSAGE_SIZE_EXCEEDED;

    private Condition() {}

    public static String of(Refusal refusal) {
        return switch (refusal.kind()) {
            case NOT_FOUND -> NOT_FOUND;
            case ACCESS_REFUSED -> UNAUTHORIZED_ACCESS;
            case LOCKED -> RESOURCE_LOCKED;
            case PRECONDITION_FAILED -> PRECONDITION_FAILED;
            case UNSUPPORTED -> NOT_IMPLEMENTED;
            case LIMIT_REACHED, NO_MEMORY, NO_SPACE -> RESOURCE_LIMIT_EXCEEDED;
        };
    }
}
