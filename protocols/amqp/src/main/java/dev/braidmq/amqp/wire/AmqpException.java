package dev.braidmq.amqp.wire;

import dev.braidmq.engine.value.Refusal;

/** A client's mistake, which closes its channel or its connection as the code says. */
public final class AmqpException extends RuntimeException {
    private static final int METHOD_AT_HAND = -1;

    private final ReplyCode code;
    private final String explanation;
    private final int method;

    /** Blames the method that is being handled. */
    public AmqpException(ReplyCode code, String explanation) {
        this(code, explanation, METHOD_AT_HAND);
    }

    public AmqpException(ReplyCode code, String explanation, int method) {
        super(code + " - " + explanation, null, false, false);
        this.code = code;
        this.explanation = explanation;
        this.method = method;
    }

    public static AmqpException of(Refusal refusal) {
        ReplyCode code = switch (refusal.kind()) {
            case NOT_FOUND -> ReplyCode.NOT_FOUND;
            case ACCESS_REFUSED -> ReplyCode.ACCESS_REFUSED;
            case LOCKED -> ReplyCode.RESOURCE_LOCKED;
            case PRECONDITION_FAILED, LIMIT_REACHED, NO_MEMORY, NO_SPACE -> ReplyCode.PRECONDITION_FAILED;
            case UNSUPPORTED -> ReplyCode.NOT_IMPLEMENTED;
        };
        return new AmqpException(code, refusal.text());
    }

    /** Returns it as it is told for a message's properties, where RabbitMQ answers 541 to what it cannot decode. */
    public AmqpException inProperties() {
        return code == ReplyCode.FRAME_ERROR
                ? new AmqpException(ReplyCode.INTERNAL_ERROR, explanation, Methods.NONE)
                : this;
    }

    public ReplyCode code() {
        return code;
    }

    public String text() {
        return String.valueOf(getMessage());
    }

    public int blamedMethod(int methodAtHand) {
        return method == METHOD_AT_HAND ? methodAtHand : method;
    }
}
