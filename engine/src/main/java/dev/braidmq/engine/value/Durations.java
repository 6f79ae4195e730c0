package dev.braidmq.engine.value;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as clients give them. */
public final class Durations {

    /** The longest time to live, expiry or delay: ten years. */
    public static final long MAX_MILLIS = 315_360_000_000L;

    /** The time of something that will not happen. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final Pattern AGE = Pattern.compile("(\\d{1,8})([YMDhms])");

    private Durations() {}

    public static boolean isAge(Value value) {
        return value instanceof Value.Chars chars && AGE.matcher(chars.value()).matches();
    }

    /** Reads an age such as {@code 7D}. */
    public static long ageMillis(Value value) {
        Matcher age = AGE.matcher(value.show());
        if (!age.matches()) {
            throw new IllegalArgumentException("'" + value.show() + "' is no age");
        }
        Duration unit = switch (age.group(2)) {
            case "Y" -> Duration.ofDays(365);
            case "M" -> Duration.ofDays(30);
            case "D" -> Duration.ofDays(1);
            case "h" -> Duration.ofHours(1);
            case "m" -> Duration.ofMinutes(1);
            default -> Duration.ofSeconds(1);
        };
        return Long.parseLong(age.group(1)) * unit.toMillis();
    }
}
