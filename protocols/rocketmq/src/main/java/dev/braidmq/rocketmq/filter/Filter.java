package dev.braidmq.rocketmq.filter;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A subscription's choice of messages. Immutable. */
public sealed interface Filter permits TagFilter, SqlFilter {
    int MAX_LENGTH = 32 * 1024;
    int MAX_COST = 1024;

    /**
     * Reads an expression of type TAG, which is also what no type means, or SQL92.
     *
     * @throws IllegalArgumentException with a message for the client, if it is not valid or passes a bound
     */
    static Filter parse(@Nullable String type, @Nullable String expression) {
        String text = expression == null ? "" : expression;
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "the filter has " + text.length() + " characters; shorten it to at most " + MAX_LENGTH);
        }
        return switch (type == null ? "" : type) {
            case "", "TAG" -> TagFilter.parse(text);
            case "SQL92" -> SqlParser.parse(text);
            default -> throw new IllegalArgumentException("the filter's type is not known; use TAG or SQL92");
        };
    }

    /** Decides on a message, given its properties by name. Its tag is the property TAGS. */
    boolean matches(Function<String, @Nullable String> property);

    /** Returns true if every message matches, so that none need be looked at. */
    boolean takesAll();

    /** Returns the tags that it takes, which are none unless it is a list of them. */
    default List<String> tags() {
        return List.of();
    }

    /** Returns false if no message can match whose tag has this {@link String#hashCode}, which is 0 for no tag. */
    boolean mayMatchTagHash(int javaHashOfTag);

    /** Returns how many times {@link #matches} may pass over a message's properties, from 1 to {@link #MAX_COST}. */
    int cost();
}
