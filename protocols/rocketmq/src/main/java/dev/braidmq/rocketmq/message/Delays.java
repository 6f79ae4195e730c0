package dev.braidmq.rocketmq.message;

import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** The ways in which a message asks to come later. */
public final class Delays {
    public static final String LEVEL = "DELAY";

    private static final String AFTER_SECONDS = "TIMER_DELAY_SEC";
    private static final String AFTER_MILLIS = "TIMER_DELAY_MS";
    public static final String AT_MILLIS = "TIMER_DELIVER_MS";
    public static final long MAX_MILLIS = Duration.ofDays(3650).toMillis();

    private static final List<Integer> LEVEL_SECONDS =
            List.of(1, 5, 10, 30, 60, 120, 180, 240, 300, 360, 420, 480, 540, 600, 1200, 1800, 3600, 7200);

    private Delays() {}

    /** Levels count from 1, and those beyond the last are the last. */
    public static long ofLevel(long level) {
        return level < 1 ? 0 : 1000L * LEVEL_SECONDS.get((int) Math.min(level, LEVEL_SECONDS.size()) - 1);
    }

    /** Returns the waits of a level and of all above it. */
    public static List<Long> fromLevel(int level) {
        return LongStream.rangeClosed(level, LEVEL_SECONDS.size())
                .map(Delays::ofLevel)
                .boxed()
                .toList();
    }

    /** Returns how long a message is to wait, or 0. */
    public static long of(Properties properties, long nowMillis) {
        long level = number(properties, LEVEL);
        if (level > 0 || !properties.text().contains("TIMER_")) {
            return ofLevel(level);
        }
        long millis = seconds(properties, AFTER_SECONDS);
        if (millis == 0) {
            millis = number(properties, AFTER_MILLIS);
        }
        if (millis == 0) {
            millis = Math.max(0, number(properties, AT_MILLIS) - nowMillis);
        }
        if (millis > MAX_MILLIS) {
            throw Rejection.badMessage("a message may be delayed by at most 10 years");
        }
        return millis;
    }

    /** Returns a property that counts seconds as milliseconds, or 0. Any count beyond the limit stays beyond it. */
    public static long seconds(Properties properties, String name) {
        return Math.min(number(properties, name), MAX_MILLIS) * 1000;
    }

    /** A negative number counts as 0, as a missing one does. */
    private static long number(Properties properties, String name) {
        String text = properties.get(name);
        try {
            return text == null ? 0 : Math.max(0, Long.parseLong(text));
        } catch (NumberFormatException e) {
            throw new Rejection(Result.BAD_MESSAGE, "the property " + name + " must be a whole number", e);
        }
    }
}
