package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An operation on keys cannot be done. The message is for the client. */
public final class KeyspaceException extends RuntimeException {
    public enum Kind {
        WRONG_TYPE,
        /** It would pass a limit on what one command may read or write. */
        TOO_LARGE,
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

    /** The store has reported the page, so only its message is passed on. */
    static KeyspaceException unreadable(UnreadablePageException damaged) {
        return new KeyspaceException(Kind.UNREADABLE, String.valueOf(damaged.getMessage()));
    }

    static KeyspaceException lost(Lost lost) {
        return new KeyspaceException(Kind.UNREADABLE, lost.cause() + "; see braid damage");
    }

    /** Runs something that may read the paged map, and changes nothing. */
    @SuppressWarnings("UnusedException")
    static <T extends @Nullable Object> T reading(Supplier<T> read) {
        try {
            return read.get();
        } catch (UnreadablePageException damaged) {
            throw unreadable(damaged);
        }
    }

    public Kind kind() {
        return kind;
    }

    public String text() {
        return String.valueOf(getMessage());
    }
}
