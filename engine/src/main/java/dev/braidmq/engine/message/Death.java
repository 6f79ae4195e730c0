package dev.braidmq.engine.message;

import java.util.Arrays;
import java.util.List;

/**
 * How often one queue dead-lettered a message for one reason, and how the message had come there the first time.
 *
 * @param ttlMillis the message's own time to live, which dead-lettering removes, or {@link Envelope#NO_TTL}
 * @param first whether the message's very first death was this one
 */
public record Death(
        String queue,
        Reason reason,
        long count,
        long timeMillis,
        String exchange,
        List<String> routingKeys,
        long ttlMillis,
        boolean first) {

    public enum Reason {
        REJECTED(0),
        EXPIRED(1),
        MAXLEN(2),
        DELIVERY_LIMIT(3);
        /** Its number in the log, which keeps its meaning for good. */
        final int code;

        Reason(int code) {
            this.code = code;
        }

        static Reason of(int code) {
            return Arrays.stream(values())
                    .filter(reason -> reason.code == code)
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("unknown reason of death " + code));
        }
    }

    public Death repeated() {
        return new Death(queue, reason, count + 1, timeMillis, exchange, routingKeys, ttlMillis, first);
    }
}
