package dev.braidmq.net;

import org.jspecify.annotations.Nullable;

/** Why a connection ends, for the log. The first reason that is given counts. */
public final class Ending {
    private @Nullable String reason;
    private String otherwise = "the broker closed it";
    private boolean isError;

    Ending() {}

    public void because(String cause) {
        if (reason == null) {
            reason = cause;
        }
    }

    /** Gives a reason that an operator should be warned of. */
    public void forError(String error) {
        isError |= reason == null;
        because(error);
    }

    public String reason() {
        return reason == null ? otherwise : reason;
    }

    public boolean isError() {
        return isError;
    }

    /** The input that is still to be handled may give a better reason. */
    void hungUp() {
        otherwise = "the client hung up";
    }
}
