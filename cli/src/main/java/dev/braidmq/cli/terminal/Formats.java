package dev.braidmq.cli.terminal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.config.Printable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes numbers, sizes, times and other people's text for a terminal. */
public final class Formats {
    private static final Pattern REORDERING = Pattern.compile("[\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");
    private static final List<String> SIZE_UNITS = List.of("KiB", "MiB", "GiB", "TiB");
    private static final Set<Character.UnicodeScript> WIDE_SCRIPTS = Set.of(
            Character.UnicodeScript.HAN,
            Character.UnicodeScript.HIRAGANA,
            Character.UnicodeScript.KATAKANA,
            Character.UnicodeScript.HANGUL,
            Character.UnicodeScript.BOPOMOFO);

    private Formats() {}

    /** Spells out whatever could steer the terminal, or turn the rest of the line around. */
    public static String safe(String text) {
        return REORDERING
                .matcher(Printable.escape(text))
                .replaceAll(
                        mark -> String.format("\\\\u%04x", (int) mark.group().charAt(0)));
    }

    /** Returns how many columns of a terminal some safe text takes. */
    static int width(String text) {
        return text.codePoints().map(Formats::width).sum();
    }

    public static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Returns a number with a noun that takes an s. */
    public static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String rate(double perSecond) {
        return perSecond == 0 || perSecond >= 10
                ? number(Math.round(perSecond))
                : String.format(Locale.ROOT, "%.1f", perSecond);
    }

    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int unit = Math.min(SIZE_UNITS.size(), (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        double scaled = bytes / Math.pow(1024, unit);
        return String.format(Locale.ROOT, scaled < 10 ? "%.1f %s" : "%.0f %s", scaled, SIZE_UNITS.get(unit - 1));
    }

    /** Returns a length of time in its two largest units. */
    public static String duration(long millis) {
        long seconds = millis / 1000;
        if (seconds < 60) {
            return seconds == 0 && millis > 0 ? "<1s" : seconds + "s";
        } else if (seconds < 3600) {
            return pair(seconds / 60, "m", seconds % 60, "s");
        }
        return seconds < 86_400
                ? pair(seconds / 3600, "h", seconds / 60 % 60, "m")
                : pair(seconds / 86_400, "d", seconds / 3600 % 24, "h");
    }

    public static String time(long epochMillis) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT)
                .format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    public static String text(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText("");
    }

    /** Returns an object's fields as they are typed. */
    public static String pairs(JsonNode object) {
        return object.propertyStream()
                .map(field -> field.getKey() + "=" + text(field.getValue()))
                .collect(Collectors.joining(" "));
    }

    public static String either(List<String> choices) {
        int last = choices.size() - 1;
        return last == 0 ? choices.get(0) : String.join(", ", choices.subList(0, last)) + " or " + choices.get(last);
    }

    private static String pair(long large, String largeUnit, long small, String smallUnit) {
        return large + largeUnit + (small == 0 ? "" : small + smallUnit);
    }

    private static int width(int point) {
        int type = Character.getType(point);
        if (type == Character.NON_SPACING_MARK || type == Character.ENCLOSING_MARK || type == Character.FORMAT) {
            return 0;
        }
        boolean isHalfWidth = point >= 0xFF61 && point <= 0xFFDC;
        boolean isWideSign = (point >= 0x3000 && point <= 0x30FF)
                || (point >= 0xFF01 && point <= 0xFF60)
                || (point >= 0x1F300 && point <= 0x1FAFF);
        return point >= 0x1100
                        && !isHalfWidth
                        && (isWideSign || WIDE_SCRIPTS.contains(Character.UnicodeScript.of(point)))
                ? 2
                : 1;
    }
}
