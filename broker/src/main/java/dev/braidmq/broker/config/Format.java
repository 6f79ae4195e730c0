package dev.braidmq.broker.config;

import dev.braidmq.engine.keyspace.events.EventClasses;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The kinds of value that a setting takes: how each is read, and how to ask for it. */
enum Format {
    PATH,
    PATH_OR_URL,
    NAME,
    NAMES,
    PASSWORD,
    ADDRESS,
    PORT,
    TLS_PORT,
    DURABILITY,
    LOG_FORMAT,
    CERTIFICATE_FIELD,
    EVENT_CLASSES,
    SWITCH,
    SWITCH_OR_LOOPBACK,
    COUNT,
    SIZE,
    DURATION;

    /** Ten years: added to any clock reading, even in nanoseconds, it cannot overflow. */
    static final long MAX_MILLIS = 3650L * 24 * 60 * 60 * 1000;

    boolean isText() {
        return this == PATH || this == PATH_OR_URL || this == NAME || this == PASSWORD;
    }

    String placeholder() {
        return switch (this) {
            case TLS_PORT -> "PORT";
            case DURABILITY -> "sync|async";
            case LOG_FORMAT -> "text|json";
            case PATH_OR_URL -> "PATH|URL";
            case CERTIFICATE_FIELD -> "FIELD";
            case EVENT_CLASSES -> "CLASSES";
            case SWITCH -> "false";
            case SWITCH_OR_LOOPBACK -> "loopback";
            default -> name();
        };
    }

    /** Returns null when the text is not of this kind or is out of bounds. */
    @Nullable
    Object parse(String text, long min, long max) {
        if (text.isEmpty() || text.chars().anyMatch(Character::isISOControl)) {
            return null;
        }
        String word = text.toLowerCase(Locale.ROOT);
        return switch (this) {
            case PATH -> path(text);
            case PATH_OR_URL -> text.contains("://") ? text : path(text);
            case CERTIFICATE_FIELD -> word.matches("distinguished_name|common_name|dns|email|uri") ? word : null;
            case NAME, PASSWORD -> text;
            case NAMES -> text.matches("[\\w.:-]+(,[\\w.:-]+){0,255}") ? text : null;
            case EVENT_CLASSES -> EventClasses.parse(text);
            case ADDRESS -> address(text);
            case PORT, TLS_PORT -> port(word);
            case DURABILITY -> word.matches("a?sync") ? word : null;
            case LOG_FORMAT -> word.matches("text|json") ? word : null;
            case SWITCH -> truth(word);
            case SWITCH_OR_LOOPBACK -> word.equals("loopback") ? word : truth(word);
            case COUNT -> within(Quantities.count(word), min, max);
            case SIZE -> within(Quantities.bytes(word), min, max);
            case DURATION -> {
                Long millis = within(Quantities.millis(word), min, max);
                yield millis == null ? null : Duration.ofMillis(millis);
            }
        };
    }

    String expected(long min, long max) {
        return switch (this) {
            case PATH -> "a path without control characters";
            case PATH_OR_URL -> "a path or a URL";
            case CERTIFICATE_FIELD -> "distinguished_name, common_name, dns, email or uri";
            case NAME, PASSWORD -> "some text without control characters such as a line break";
            case NAMES -> "names of letters, digits, dots and dashes, with commas between them";
            case ADDRESS -> "an IP address or a host name that resolves, without a port, such as 0.0.0.0";
            case PORT, TLS_PORT -> "a port from 1 to 65535, 0 for any free port, or off";
            case DURABILITY -> "sync or async";
            case LOG_FORMAT -> "text or json";
            case EVENT_CLASSES -> "the letters of Redis's notify-keyspace-events, such as Ex or KEA";
            case SWITCH -> "true or false";
            case SWITCH_OR_LOOPBACK -> "true, false or loopback";
            case COUNT -> "a whole number from " + min + " to " + max;
            case SIZE ->
                "a size such as 4096, 64KiB or 16MB"
                        + (max == Long.MAX_VALUE ? "" : ", from " + min + " byte to " + (max >> 20) + "MiB");
            case DURATION ->
                "a time with its unit, such as 500ms, 10s or 1h30m, from " + min + "ms to "
                        + Duration.ofMillis(max).toDays() + "d";
        };
    }

    private static @Nullable Long within(OptionalLong value, long min, long max) {
        return value.isPresent() && value.getAsLong() >= min && value.getAsLong() <= max ? value.getAsLong() : null;
    }

    private static @Nullable Path path(String text) {
        try {
            // No shell expands the tilde in a file, or in --data-dir=~/braid.
            return text.startsWith("~/") ? Path.of(System.getProperty("user.home"), text.substring(2)) : Path.of(text);
        } catch (InvalidPathException e) {
            return null;
        }
    }

    private static @Nullable InetAddress address(String text) {
        // The JDK would read a port given by mistake, 5672, as the address 0.0.22.40.
        if (text.matches("[\\d.]+") && !text.matches("\\d+(\\.\\d+){3}")) {
            return null;
        }
        try {
            return InetAddress.getByName(text);
        } catch (UnknownHostException e) {
            return null;
        }
    }

    private static @Nullable Object port(String word) {
        if (word.equals("off")) {
            return OptionalInt.empty();
        }
        Long port = within(Quantities.count(word), 0, 65535);
        return port == null ? null : OptionalInt.of(port.intValue());
    }

    private static @Nullable Boolean truth(String word) {
        return switch (word) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> null;
        };
    }
}
