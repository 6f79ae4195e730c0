package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.Locale;
import java.util.Map;

/** Classic and quorum queues are one implementation with different defaults. A stream is a topic. */
public enum QueueType {
    CLASSIC,
    QUORUM,
    STREAM;

    public static final String ARGUMENT = "x-queue-type";

    public static QueueType of(Map<String, Value> arguments) {
        Value named = arguments.get(ARGUMENT);
        if (named == null) {
            return CLASSIC;
        }
        for (QueueType type : values()) {
            if (named.equals(new Value.Chars(type.toString()))) {
                return type;
            }
        }
        throw Refusal.precondition("invalid arg 'x-queue-type': unsupported queue type '" + named.show()
                + "'; use classic, quorum or stream");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
