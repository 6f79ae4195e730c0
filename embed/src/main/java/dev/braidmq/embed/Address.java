package dev.braidmq.embed;

import dev.braidmq.engine.value.Text;
import java.util.Locale;

/**
 * What a message goes to or comes from.
 *
 * @param name a channel's is its topic's
 * @param channel empty for the other kinds
 */
public record Address(Kind kind, String name, String channel) {
    /** What AMQP can spell. */
    private static final int MAX_NAME_BYTES = 255;

    public enum Kind {
        EXCHANGE,
        QUEUE,
        TOPIC,
        CHANNEL,
        LIST
    }

    public Address {
        if (requireShort("name", name).isEmpty() || (kind == Kind.CHANNEL && channel.isEmpty())) {
            throw new IllegalArgumentException("the name is empty; give one of at least one character");
        }
    }

    public static String requireShort(String what, String text) {
        int bytes = Text.encode(text).length;
        if (bytes > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(
                    "the " + what + " has " + bytes + " bytes; shorten it to " + MAX_NAME_BYTES);
        }
        return text;
    }

    /** Returns the queue or list that takes its dead letters. */
    public String deadName() {
        return kind == Kind.LIST ? name + ":dead" : name + (channel.isEmpty() ? "" : "." + channel) + ".dead";
    }

    @Override
    public String toString() {
        return Text.printable(
                kind.name().toLowerCase(Locale.ROOT) + ":" + name + (channel.isEmpty() ? "" : "/" + channel));
    }
}
