package dev.braidmq.broker.config;

import java.math.BigDecimal;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads counts, sizes and times from lower-case text. Each is empty when the text is malformed or too large for a
 * long. A comma is refused, since 1,500 is a thousand times more in one country than in another.
 */
public final class Quantities {
    private static final Pattern TERM = Pattern.compile("(\\d[\\d_]*(?:\\.\\d+)?)\\h*([a-z]*)\\h*");
    private static final long UNKNOWN_UNIT = 0;

    private Quantities() {}

    public static OptionalLong count(String text) {
        // To some, 10.000 is ten thousand.
        return text.contains(".") ? OptionalLong.empty() : sum(text, 1, unit -> unit.isEmpty() ? 1 : UNKNOWN_UNIT);
    }

    /** As in RabbitMQ's configuration, MB is a power of ten, and M and MiB are powers of two. */
    public static OptionalLong bytes(String text) {
        OptionalLong plain = count(text);
        return plain.isPresent() ? plain : sum(text, 1, Quantities::bytesIn);
    }

    /** Only zero may go without a unit. */
    public static OptionalLong millis(String text) {
        return text.equals("0") ? OptionalLong.of(0) : sum(text, 5, Quantities::millisIn);
    }

    private static OptionalLong sum(String text, int maxTerms, ToLongFunction<String> units) {
        BigDecimal total = BigDecimal.ZERO;
        Matcher term = TERM.matcher(text);
        int terms = 0;
        for (int at = 0; at < text.length(); at = term.end()) {
            if (++terms > maxTerms || !term.region(at, text.length()).lookingAt()) {
                return OptionalLong.empty();
            }
            long unit = units.applyAsLong(term.group(2));
            if (unit == UNKNOWN_UNIT) {
                return OptionalLong.empty();
            }
            total = total.add(new BigDecimal(term.group(1).replace("_", "")).multiply(BigDecimal.valueOf(unit)));
        }
        boolean vanishes = total.signum() > 0 && total.compareTo(BigDecimal.ONE) < 0;
        boolean fits = total.toBigInteger().bitLength() < Long.SIZE;
        return fits && !vanishes ? OptionalLong.of(total.longValue()) : OptionalLong.empty();
    }

    private static long bytesIn(String unit) {
        return switch (unit) {
            case "b", "byte", "bytes" -> 1;
            case "kb" -> 1_000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            case "tb" -> 1_000_000_000_000L;
            case "k", "ki", "kib" -> 1L << 10;
            case "m", "mi", "mib" -> 1L << 20;
            case "g", "gi", "gib" -> 1L << 30;
            case "t", "ti", "tib" -> 1L << 40;
            default -> UNKNOWN_UNIT;
        };
    }

    private static long millisIn(String unit) {
        return switch (unit) {
            case "ms", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            default -> UNKNOWN_UNIT;
        };
    }
}
