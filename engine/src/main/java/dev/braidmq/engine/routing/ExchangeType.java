package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The types of exchange, by the names that clients and the log use. */
public enum ExchangeType {
    DIRECT("direct"),
    FANOUT("fanout"),
    TOPIC("topic"),
    HEADERS("headers"),
    CONSISTENT_HASH("x-consistent-hash"),
    /** Holds a message for its {@code x-delay}, then matches as the type in its {@link #DELAYED_TYPE} argument. */
    DELAYED("x-delayed-message");

    public static final String DELAYED_TYPE = "x-delayed-type";

    private final String label;

    ExchangeType(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    public static @Nullable ExchangeType labelled(String label) {
        for (ExchangeType type : values()) {
            if (type.label.equals(label)) {
                return type;
            }
        }
        return null;
    }

    /** Says what is wrong with the arguments for an exchange of this type, if anything is. */
    public @Nullable String problemWith(Map<String, Value> arguments) {
        ExchangeType matching = matchingType(arguments);
        if (matching == null || matching == DELAYED) {
            return "Invalid argument, 'x-delayed-type' must be an existing exchange type";
        }
        return matching == CONSISTENT_HASH ? HashMatcher.problemWith(arguments) : null;
    }

    /** Makes the matcher for an exchange whose arguments have no problem. */
    public <R extends Route> Matcher<R> newMatcher(Map<String, Value> arguments) {
        return switch (Objects.requireNonNullElse(matchingType(arguments), DELAYED)) {
            case DIRECT -> new DirectMatcher<>();
            case FANOUT -> new FanoutMatcher<>();
            case TOPIC -> new TopicMatcher<>();
            case HEADERS -> new HeadersMatcher<>();
            case CONSISTENT_HASH -> new HashMatcher<>(arguments, false);
            case DELAYED -> throw new IllegalArgumentException("a delayed exchange names no type to match as");
        };
    }

    @Nullable
    ExchangeType matchingType(Map<String, Value> arguments) {
        return this == DELAYED
                ? labelled(arguments
                        .getOrDefault(DELAYED_TYPE, new Value.Nothing())
                        .show())
                : this;
    }
}
