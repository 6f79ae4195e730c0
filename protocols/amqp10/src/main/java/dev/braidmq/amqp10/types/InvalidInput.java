package dev.braidmq.amqp10.types;

/** A client sent what cannot be taken. The message names the cause, and is for that client. */
public final class InvalidInput extends RuntimeException {
    public static final String DECODE_ERROR = "amqp:decode-error";
    public static final String INVALID_FIELD = "amqp:invalid-field";
    public static final String NOT_IMPLEMENTED = "amqp:not-implemented";
    public static final String UNAUTHORIZED_ACCESS = "amqp:unauthorized-access";
    public static final String MESSAGE_SIZE_EXCEEDED = "amqp:link:message-size-exceeded";

    private final String condition;

    public InvalidInput(String condition, String cause) {
        super(cause, null, false, false);
        this.condition = condition;
    }

    public static InvalidInput undecodable(String cause) {
        return new InvalidInput(DECODE_ERROR, cause);
    }

    public static InvalidInput invalidField(String cause) {
        return new InvalidInput(INVALID_FIELD, cause);
    }

    /** Returns the name of the error condition. */
    public String condition() {
        return condition;
    }
}
