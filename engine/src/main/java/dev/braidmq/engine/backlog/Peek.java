package dev.braidmq.engine.backlog;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import org.jspecify.annotations.Nullable;

/** The terms of {@link Backlogs#peek}, which browses a queue, topic, channel, group or list, and changes nothing. */
public final class Peek {
    /**
     * Where to begin: at a position that an earlier page gave, or else at the end, or else at a time, or else at the
     * beginning; and then so many messages further on.
     */
    public record Start(
            @Nullable String position,
            boolean atEnd,
            @Nullable Long timeMillis,
            long skipCount) {
        public static final Start FIRST = new Start(null, false, null, 0);
    }

    /** Takes the messages that match. */
    public interface Viewer {
        /**
         * Copies what it needs of a message, and returns whether it wants another. A list's items have no time.
         *
         * @param id names it to a {@link Selection}
         * @param held whether a consumer has it
         * @param note what the undeliverable store knows of it, if it is there
         */
        boolean view(Delivery delivery, String id, boolean held, @Nullable UndeliverableNote note);
    }

    /** Takes the delayed messages that match. */
    public interface DelayedViewer {
        /** Copies what it needs of a message that is due at a time, and returns whether it wants another. */
        boolean view(Delivery delivery, String id, long dueMillis);
    }

    /**
     * How a page ended. A search answers after a bounded amount of work, so a page that is not the last may be empty.
     *
     * @param next the position to go on from, which at the end is where new messages will come
     * @param looked how many messages it went through
     */
    public record Page(String next, boolean atEnd, long looked) {}

    private Peek() {}
}
