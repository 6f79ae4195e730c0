package dev.braidmq.engine.topic;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which messages of a stream a consumer asked for, by the header that their publishers set.
 *
 * @param matchesUnfiltered whether it also wants the messages that lack the header
 */
record StreamFilter(Set<Value> values, boolean matchesUnfiltered) {
    private static final String VALUES = "x-stream-filter";
    private static final String UNFILTERED = "x-stream-match-unfiltered";
    private static final String HEADER = "x-stream-filter-value";

    /** Returns the filter that a consumer's arguments ask for, if any, or refuses them. */
    static @Nullable StreamFilter of(Map<String, Value> arguments, Topic topic) {
        if (!(arguments.getOrDefault(UNFILTERED, new Value.Flag(false)) instanceof Value.Flag unfiltered)) {
            throw Refusal.precondition(
                    "invalid arg '" + UNFILTERED + "' for " + topic.describe() + ": expected a boolean");
        }
        Value named = arguments.get(VALUES);
        if (named == null) {
            return null;
        }
        List<Value> values = named instanceof Value.Array array ? array.items() : List.of(named);
        if (!values.stream().allMatch(Value.Chars.class::isInstance)) {
            throw Refusal.precondition("invalid arg '" + VALUES + "' for " + topic.describe()
                    + ": expected a string or an array of strings");
        }
        return values.isEmpty() ? null : new StreamFilter(Set.copyOf(values), unfiltered.value());
    }

    boolean matches(Message message) {
        Value value = message.origin().header(message.envelope(), HEADER);
        return value == null ? matchesUnfiltered : values.contains(value);
    }
}
