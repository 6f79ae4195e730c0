package dev.braidmq.engine.value;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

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
        UNSUPPORTED,
        /** A limit of the vhost or the user is reached. */
        LIMIT_REACHED,
        /** The memory budget has no room for it. */
        NO_MEMORY,
        /** Only the disk's reserve is left. */
        NO_SPACE
    }

    private final Kind kind;

    /** Makes the message from the name of the operation, if a protocol may have its own name for that. */
    private final @Nullable UnaryOperator<String> wording;

    public Refusal(Kind kind, String message) {
        this(kind, message, null);
    }

    private Refusal(Kind kind, String message, @Nullable UnaryOperator<String> wording) {
        super(message, null, false, false);
        this.kind = kind;
        this.wording = wording;
    }
    /** Refuses an operation that a protocol may have its own name for. See {@link #calling}. */
    public static Refusal of(Kind kind, String operation, UnaryOperator<String> wording) {
        return new Refusal(kind, wording.apply(operation), wording);
    }

    public static Refusal precondition(String message) {
        return new Refusal(Kind.PRECONDITION_FAILED, message);
    }

    /** Refuses something, such as "another queue", because only the disk's reserve is left. */
    public static Refusal noSpace(String what) {
        return new Refusal(
                Kind.NO_SPACE,
                "no disk space for " + what + ": what is left is kept for consuming and deleting;"
                        + " 'braid status' shows what holds the space");
    }

    public static Refusal notFound(String message) {
        return new Refusal(Kind.NOT_FOUND, message);
    }
    /** Runs a check, and sees to it that a refusal names what was checked. */
    public static void naming(String subject, Runnable validation) {
        try {
            validation.run();
        } catch (Refusal invalid) {
            throw precondition(invalid.text().contains(subject) ? invalid.text() : subject + ": " + invalid.text());
        }
    }

    public static Refusal inequivalent(String what, String subject, String received, String current) {
        return precondition("inequivalent arg '" + what + "' for " + subject + ": received " + received
                + " but current is " + current);
    }

    public static void requireSame(String what, String subject, Object received, Object current) {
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

    /** Runs an operation, and has a refusal of it use a protocol's own name for it. */
    public static <T> T calling(String ownName, Supplier<T> operation) {
        try {
            return operation.get();
        } catch (Refusal refusal) {
            throw refusal.wording == null ? refusal : new Refusal(refusal.kind, refusal.wording.apply(ownName));
        }
    }
}
