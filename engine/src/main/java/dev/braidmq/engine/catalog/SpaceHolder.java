package dev.braidmq.engine.catalog;

import java.util.Locale;

/**
 * Something that keeps disk space in use.
 *
 * @param name an address as the CLI takes it, or a key
 * @param count its messages, or 1 for a key that is no list or stream
 * @param sizeBytes its bodies and index entries. A body that several hold counts for each
 */
public record SpaceHolder(Kind kind, String vhost, String name, long count, long sizeBytes) {
    /** The name under which the small keys of a vhost are to be added up. */
    public static final String SMALL_KEYS = "keys under 1 MiB";

    public SpaceHolder plus(SpaceHolder other) {
        return new SpaceHolder(kind, vhost, name, count + other.count, sizeBytes + other.sizeBytes);
    }

    public enum Kind {
        QUEUE,
        TOPIC,
        /** The messages that have come back to a channel. All its others are its topic's. */
        CHANNEL,
        /** Delayed messages and retries, named by where they will go. */
        DELAYED,
        /** Dead letters that wait at the queue where they died, which may have been deleted. */
        DEAD_LETTERS,
        UNDELIVERABLE,
        LIST,
        /** Redis's other types. */
        KEYS;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
