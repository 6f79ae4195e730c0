package dev.braidmq.nsq;

import dev.braidmq.engine.topic.Topics;
import org.jspecify.annotations.Nullable;

/** The names of topics and channels: 1 to 64 of {@code A-Z a-z 0-9 . _ -}, counting any {@code #ephemeral} at the end. */
final class Names {
    private static final int MAX_LENGTH = 64;
    private static final String EPHEMERAL = "#ephemeral";

    private Names() {}

    /** Returns null for a name that is not valid. */
    static Topics.@Nullable Name parse(String text) {
        boolean ephemeral = text.endsWith(EPHEMERAL);
        int end = text.length() - (ephemeral ? EPHEMERAL.length() : 0);
        boolean valid = end > 0 && text.length() <= MAX_LENGTH;
        for (int i = 0; valid && i < end; i++) {
            char c = text.charAt(i);
            valid = c < 0x80 && (Character.isLetterOrDigit(c) || c == '.' || c == '_' || c == '-');
        }
        return valid ? new Topics.Name(text, ephemeral) : null;
    }

    static Topics.Name require(String text, String code, String command, String kind) {
        Topics.Name name = parse(text);
        if (name == null) {
            throw new NsqException(code, command + " " + kind + " name \"" + Line.excerpt(text) + "\" is not valid");
        }
        return name;
    }
}
