package dev.braidmq.engine.simulation.model;

import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * What a queue or topic is set to do about keys, repeats and retries. Whatever is off is null.
 *
 * @param maxInFlight of one fair key, or {@link Long#MAX_VALUE}
 */
public record KeyedRules(String orderBy, String fairBy, long maxInFlight, Window window, Retry retry) {
    public static final KeyedRules NONE = new KeyedRules(null, null, Plan.NONE, null, null);

    /** How long repeats are dropped, and what tells them. */
    public record Window(long millis, String by) {
        static final long MAX_MILLIS = 600_000;
    }

    /** Which messages that come back must wait, and how long. A factor of 0 makes the delay grow evenly. */
    public record Retry(String type, long minMillis, long maxMillis, long factor) {
        boolean delays(boolean failed) {
            return type.equals("all") || type.equals(failed ? "failed" : "returned");
        }

        /** Jitter adds up to a quarter, for which it needs room below the upper bound too. */
        long leastMillis(int failures, int returns) {
            if (factor == 0) {
                return Math.min(maxMillis, minMillis * Math.max(1, failures));
            }
            double grown = minMillis * Math.pow((double) factor, returns - 1);
            return Math.max(minMillis, (long) Math.min(maxMillis / 1.25, grown));
        }
    }

    public static KeyedRules random(RandomGenerator random) {
        KeyedRules rules = NONE;
        for (int part = 0; part < 4; part++) {
            rules = rules.withAnother(part, random);
        }
        return rules;
    }

    /** Returns them with one part drawn again, which must not disturb the others. */
    public KeyedRules changed(RandomGenerator random) {
        return withAnother(random.nextInt(4), random);
    }

    /** Returns them as a policy's definition or, with a prefix, as arguments. */
    public Map<String, Value> spelled(String prefix) {
        Map<String, Value> keys = new TreeMap<>();
        if (orderBy != null) {
            keys.put(prefix + "order-by", new Value.Chars(orderBy));
        }
        if (fairBy != null) {
            keys.put(prefix + "fair-by", new Value.Chars(fairBy));
        }
        if (maxInFlight != Plan.NONE) {
            keys.put(prefix + "fair-max-in-flight", new Value.Whole(maxInFlight));
        }
        if (window != null) {
            keys.put(prefix + "dedup-window", new Value.Whole(window.millis));
            if (!window.by.equals("message-id")) {
                keys.put(prefix + "dedup-by", new Value.Chars(window.by));
            }
        }
        if (retry != null) {
            keys.put(prefix + "delayed-retry-type", new Value.Chars(retry.type));
            keys.put(prefix + "delayed-retry-min", new Value.Whole(retry.minMillis));
            keys.put(prefix + "delayed-retry-max", new Value.Whole(retry.maxMillis));
            if (retry.factor != 0) {
                keys.put(prefix + "delayed-retry-factor", new Value.Whole(retry.factor));
            }
        }
        return keys;
    }

    private KeyedRules withAnother(int part, RandomGenerator random) {
        return switch (part) {
            case 0 -> {
                String by = any(random, null, null, "routing-key", "header:key", "json:/key", "header:tenant");
                yield new KeyedRules(by, fairBy, maxInFlight, window, retry);
            }
            case 1 -> {
                String by = any(random, null, null, "header:tenant", "json:/tenant", "routing-key");
                long max = by == null || random.nextBoolean() ? Plan.NONE : 1 + random.nextInt(3);
                yield new KeyedRules(orderBy, by, max, window, retry);
            }
            case 2 -> {
                String by = any(random, null, "message-id", "message-id", "json:/x-deduplication-header");
                long millis = 1 + random.nextLong(random.nextInt(3) == 0 ? 2000 : Window.MAX_MILLIS);
                yield new KeyedRules(orderBy, fairBy, maxInFlight, by == null ? null : new Window(millis, by), retry);
            }
            default -> new KeyedRules(orderBy, fairBy, maxInFlight, window, anyRetry(random));
        };
    }

    private static Retry anyRetry(RandomGenerator random) {
        String type = any(random, null, null, "all", "all", "failed", "returned");
        long minMillis = 1 + random.nextLong(random.nextInt(4) == 0 ? 15_000 : 400);
        return type == null
                ? null
                : new Retry(type, minMillis, minMillis * (1 + random.nextInt(5)), 2L * random.nextInt(2));
    }

    private static String any(RandomGenerator random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
