package dev.braidmq.engine.message;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message's properties in the terms of AMQP 0-9-1, in which they pass from one dialect to another. Persistence, priority
 * and time to live are the envelope's.
 *
 * @param texts by the names in {@link Dialect}
 */
public record BasicProperties(
        Map<String, String> texts, @Nullable Long epochSeconds, Map<String, TypedValue> headers) {}
