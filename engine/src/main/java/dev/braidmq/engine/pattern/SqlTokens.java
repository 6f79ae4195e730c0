package dev.braidmq.engine.pattern;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the expression of an SQL filter one token at a time. Each protocol's grammar says what its tokens look like. */
public abstract class SqlTokens {
    public enum Kind {
        /** A keyword, in upper case, or an operator. */
        SYMBOL,
        NAME,
        STRING,
        INTEGER,
        DECIMAL,
        BINARY,
        END
    }

    private final String source;
    private final String subject;
    private final Pattern blank;
    private int start;
    private int end;
    private Kind kind = Kind.END;
    private String text = "";

    /**
     * Makes it. The first token is read by {@link #take}.
     *
     * @param subject what errors call the expression
     * @param blank matches what lies between tokens
     */
    protected SqlTokens(String source, String subject, Pattern blank) {
        this.source = source;
        this.subject = subject;
        this.blank = blank;
    }

    public final Kind kind() {
        return kind;
    }

    /** Returns the token's text, which for a string is what it stands for, and moves on. */
    public final String take() {
        String taken = text;
        do {
            start = end;
        } while (read(blank));
        kind = start == source.length() ? Kind.END : scan(source.charAt(start));
        return taken;
    }

    public final boolean at(String symbol) {
        return kind == Kind.SYMBOL && text.equals(symbol);
    }

    public final boolean skip(String symbol) {
        boolean found = at(symbol);
        if (found) {
            take();
        }
        return found;
    }

    public final void require(String symbol) {
        if (!skip(symbol)) {
            throw error("expected " + symbol);
        }
    }

    /** Names the place and not the text, so the message is safe to log. */
    public final IllegalArgumentException error(String cause) {
        String place = start == source.length() ? "at its end" : "at character " + (start + 1);
        return new IllegalArgumentException(subject + " is not valid " + place + ": " + cause);
    }

    /** Reads the token that starts with a character, and returns its kind, or throws an {@link #error}. */
    protected abstract Kind scan(char first);

    protected final String text() {
        return text;
    }

    /** Has the token stand for another text than its own. */
    protected final void setText(String meant) {
        text = meant;
    }

    /** Reads the token if a pattern matches it. */
    protected final boolean read(Pattern pattern) {
        Matcher matcher = pattern.matcher(source).region(start, source.length());
        if (!matcher.lookingAt()) {
            return false;
        }
        text = matcher.group();
        end = matcher.end();
        return true;
    }

    /** Reads a string in quotes, in which two of those stand for one. */
    protected final Kind readString() {
        String quote = source.substring(start, start + 1);
        do {
            end = source.indexOf(quote, end + 1) + 1;
            if (end == 0) {
                throw error("the string has no closing quote");
            }
        } while (source.startsWith(quote, end));
        text = source.substring(start + 1, end - 1).replace(quote + quote, quote);
        return Kind.STRING;
    }
}
