package dev.braidmq.engine;

/** The engine will not do what was asked, and has changed nothing. The message is for the client. */
public final class Refusal extends RuntimeException {
    public enum Kind {
        NOT_FOUND,
        ACCESS_REFUSED,
        /** It belongs to another session. */
        LOCKED,
        /** The request is invalid, or conflicts with what exists. */
        PRECONDITION_FAILED,
        /** It has no meaning for this kind of thing. */
        UNSUPPORTED
    }

    private final Kind kind;

    public Refusal(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public static Refusal precondition(String message) {
        return new Refusal(Kind.PRECONDITION_FAILED, message);
    }

    static Refusal inequivalent(String what, String subject, String received, String current) {
        return precondition("inequivalent arg '" + what + "' for " + subject + ": received " + received
                + " but current is " + current);
    }

    static void requireSame(String what, String subject, Object received, Object current) {
        if (!received.equals(current)) {
            throw inequivalent(what, subject, "'" + received + "'", "'" + current + "'");
        }
    }

    public Kind kind() {
        return kind;
    }

    public String text() {
        return String.valueOf(getMessage());
    }
}
