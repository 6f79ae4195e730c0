package dev.braidmq.rocketmq.wire;

import org.jspecify.annotations.Nullable;

/** A request that will not be carried out. The message is the response's remark. */
public final class Rejection extends RuntimeException {
    private final Result result;

    public Rejection(Result result, String remark) {
        this(result, remark, null);
    }

    public Rejection(Result result, String remark, @Nullable Throwable cause) {
        super(remark, cause, false, false);
        this.result = result;
    }

    public static Rejection error(String remark) {
        return new Rejection(Result.ERROR, remark);
    }

    public static Rejection badMessage(String remark) {
        return new Rejection(Result.BAD_MESSAGE, remark);
    }

    /** Whether it is for something that Braid does not do at all. */
    public boolean isUnsupported() {
        return result == Result.UNSUPPORTED;
    }

    public Frame toResponse() {
        return Frame.response(result).remark(String.valueOf(getMessage()));
    }
}
