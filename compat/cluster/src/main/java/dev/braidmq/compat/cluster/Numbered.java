package dev.braidmq.compat.cluster;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a message that has a key. Each key's messages are numbered from 1, in the order that they were sent. */
record Numbered(String key, int number) {
    private static final Pattern NAME = Pattern.compile("(\\w+)-(\\d{1,9})");

    /** Returns nothing for a name that was garbled. */
    static Optional<Numbered> parse(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches()
                ? Optional.of(new Numbered(parts.group(1), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }

    Numbered plus(int count) {
        return new Numbered(key, number + count);
    }

    String name() {
        return key + "-" + number;
    }
}
