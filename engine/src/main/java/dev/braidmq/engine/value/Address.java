package dev.braidmq.engine.value;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Something in a vhost that holds or takes messages, as people write it: {@code exchange:NAME}, {@code queue:NAME},
 * {@code topic:NAME}, {@code channel:TOPIC/NAME}, {@code group:TOPIC/NAME}, and {@code list:NAME} or, in another database
 * than 0, {@code list@3:NAME}; or {@code undeliverable} or {@code undeliverable:REASON}.
 *
 * @param name a channel's or group's is its topic's
 * @param reader the name of the channel or group, and otherwise empty
 */
public record Address(Kind kind, String name, String reader, int database) {

    /** The name of all that is undeliverable. Any other is that of an {@code UndeliverableReason}. */
    public static final String ANY_REASON = "all";

    private static final Pattern WRITTEN = Pattern.compile(
            "(exchange|queue|topic|channel|group|undeliverable|list(?:@(1[0-5]|\\d))?):(.+)", Pattern.DOTALL);

    public enum Kind {
        EXCHANGE,
        QUEUE,
        TOPIC,
        CHANNEL,
        GROUP,
        LIST,
        UNDELIVERABLE;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Address of(Kind kind, String name) {
        return new Address(kind, name, "", 0);
    }

    /** Refuses what is no address. */
    public static Address parse(String text) {
        Matcher written = WRITTEN.matcher(text.equals("undeliverable") ? text + ":" + ANY_REASON : text);
        if (!written.matches()) {
            throw Refusal.precondition("'" + text + "' is no address; write exchange:NAME, queue:NAME, topic:NAME,"
                    + " channel:TOPIC/NAME, group:TOPIC/NAME, list:NAME or undeliverable");
        }
        String name = written.group(3);
        if (written.group(2) != null) {
            return new Address(Kind.LIST, name, "", Integer.parseInt(written.group(2)));
        }
        Kind kind = Kind.valueOf(written.group(1).toUpperCase(Locale.ROOT));
        if (kind != Kind.CHANNEL && kind != Kind.GROUP) {
            return of(kind, name);
        }
        int slash = name.lastIndexOf('/');
        if (slash < 1 || slash == name.length() - 1) {
            throw Refusal.precondition("'" + text + "' lacks a topic or a name; write " + kind.label() + ":TOPIC/NAME");
        }
        return new Address(kind, name.substring(0, slash), name.substring(slash + 1), 0);
    }

    @Override
    public String toString() {
        return kind.label() + (database == 0 ? "" : "@" + database) + ":" + name
                + (reader.isEmpty() ? "" : "/" + reader);
    }
}
