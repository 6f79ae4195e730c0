package dev.braidmq.engine.keyspace;

/** An operation on keys cannot be done. The message is for the client. */
public final class KeyspaceException extends RuntimeException {
    public enum Kind {
        WRONG_TYPE,
        /** It would pass a limit on what one command may read or write. */
        TOO_LARGE,
        /** A transaction or script has gone far beyond the cap on memory. */
        FULL,
        /** It would grow the keys, and the disk is almost full. */
        NO_SPACE,
        /** The disk cannot give back what was stored. */
        UNREADABLE
    }

    private final Kind kind;

    KeyspaceException(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    static KeyspaceException tooLarge(String message) {
        return new KeyspaceException(Kind.TOO_LARGE, message);
    }

    public Kind kind() {
        return kind;
    }

    public String text() {
        return String.valueOf(getMessage());
    }
}
