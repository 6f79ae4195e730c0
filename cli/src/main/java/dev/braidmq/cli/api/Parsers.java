package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.broker.config.Quantities;
import dev.braidmq.broker.config.Spelling;
import dev.braidmq.cli.terminal.Formats;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads times, sizes and settings as people type them. */
public final class Parsers {
    private static final List<String> MILLIS_KEYS = List.of(
            "message-ttl", "expires", "consumer-timeout", "dedup-window", "delayed-retry-min", "delayed-retry-max");
    private static final List<String> AGE_KEYS = List.of("max-age", "retention");
    private static final List<String> TEXT_KEYS = List.of(
            "dead-letter-exchange",
            "dead-letter-routing-key",
            "dead-letter-strategy",
            "overflow",
            "order-by",
            "fair-by",
            "dedup-by",
            "delayed-retry-type",
            "alternate-exchange");
    private static final List<String> PLAIN_KEYS = List.of(
            "max-length",
            "delivery-limit",
            "max-publish-rate",
            "fair-max-in-flight",
            "max-priority",
            "single-active-consumer");
    private static final String BYTES_KEY = "max-length-bytes";
    private static final String FACTOR_KEY = "delayed-retry-factor";

    /** It has its x- in a policy too. */
    private static final String PLUGIN_KEY = "message-deduplication";

    /** The settings for keys and retries, which topics have too, for help texts. */
    public static final String RULES =
            "order-by=KEY, fair-by=KEY, fair-max-in-flight=10, dedup-window=5m, dedup-by=KEY, delayed-retry-type=all,"
                    + " delayed-retry-min=1s, delayed-retry-max=1m, delayed-retry-factor=2";

    /** What KEY means in those. */
    public static final String KEYS =
            "The KEY of order-by, fair-by and dedup-by is routing-key, message-id, group-id, header:NAME or json:POINTER.";

    /** The settings, for help texts. */
    public static final String SETTINGS =
            "message-ttl=10m, expires=2h, max-length=1000, max-length-bytes=512MB, overflow=reject-publish,"
                    + " dead-letter-exchange=NAME, dead-letter-routing-key=KEY, delivery-limit=5, consumer-timeout=5m, retention=1h,"
                    + " max-publish-rate=500, " + RULES + ", message-deduplication=true";

    private Parsers() {}

    /** A length of time, in milliseconds. */
    public static final class Millis implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return millis(text);
        }
    }

    /** A size, in bytes. */
    public static final class Size implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return bytes(text);
        }
    }

    /** A number of things, which is at least 1. */
    public static final class Count implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            long count = Quantities.count(plain(text)).orElse(0);
            if (count < 1) {
                throw new TypeConversionException("'" + text + "' is no count; give a whole number from 1");
            }
            return count;
        }
    }

    /** A moment in the past, in milliseconds since 1970. */
    public static final class Moment implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return moment(text, ZonedDateTime.now(ZoneId.systemDefault()));
        }
    }

    /** Takes an age, a date, a time of today, or both. Without an offset it is local time. */
    static long moment(String text, ZonedDateTime now) {
        OptionalLong ago = Quantities.millis(plain(text).replaceFirst("\\s*ago$", ""));
        if (ago.isPresent() && !plain(text).matches("(ago)?")) {
            return Math.max(0, now.toInstant().toEpochMilli() - ago.getAsLong());
        }
        String stamp = text.strip()
                .toUpperCase(Locale.ROOT)
                .replaceFirst("(?<=\\d) (?=\\d)", "T")
                .replace(" ", "")
                .replace("UTC", "Z");
        try {
            TemporalAccessor parsed = new DateTimeFormatterBuilder()
                    .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                    .parseLenient()
                    .optionalStart()
                    .appendOffset("+HH", "Z")
                    .toFormatter(Locale.ROOT)
                    .withResolverStyle(ResolverStyle.STRICT)
                    .parseBest(complete(stamp, now), OffsetDateTime::from, LocalDateTime::from);
            Instant moment = parsed instanceof LocalDateTime local
                    ? local.atZone(now.getZone()).toInstant()
                    : Instant.from(parsed);
            if (moment.isAfter(now.toInstant())) {
                throw new TypeConversionException("'" + text + "' is in the future; it is now "
                        + Formats.time(now.toInstant().toEpochMilli()));
            }
            return Math.max(0, moment.toEpochMilli());
        } catch (DateTimeParseException e) {
            throw (TypeConversionException) new TypeConversionException(
                            "'" + text
                                    + "' is no time; give an age such as 10m or 2h, or a date such as 2026-03-01 or 2026-03-01T14:30")
                    .initCause(e);
        }
    }

    /**
     * Reads the settings of a queue or policy, and puts a prefix on their keys. Another key passes as it is if it starts
     * with x-, or if it is a policy's, which the broker checks.
     */
    public static ObjectNode settings(Map<String, String> typed, String prefix) {
        ObjectNode settings = Api.object();
        typed.forEach((key, text) -> {
            String bare = key.replaceFirst("^x-", "");
            if (MILLIS_KEYS.contains(bare)) {
                settings.put(prefix + bare, text.matches("\\d{1,18}") ? Long.parseLong(text) : millis(text));
            } else if (AGE_KEYS.contains(bare)) {
                settings.put(prefix + bare, text.matches("\\d+[YMD]") ? text : age(millis(text)));
            } else if (bare.equals(BYTES_KEY)) {
                settings.put(prefix + bare, bytes(text));
            } else if (bare.equals(FACTOR_KEY) && text.matches("\\d{1,9}\\.\\d{1,9}")) {
                settings.put(prefix + bare, Double.parseDouble(text));
            } else if (bare.equals(FACTOR_KEY) || bare.equals(PLUGIN_KEY)) {
                settings.set((bare.equals(PLUGIN_KEY) ? "x-" : prefix) + bare, value(text));
            } else if (TEXT_KEYS.contains(bare)) {
                settings.put(prefix + bare, text);
            } else if (PLAIN_KEYS.contains(bare) || !key.equals(bare) || prefix.isEmpty()) {
                settings.set(PLAIN_KEYS.contains(bare) ? prefix + bare : key, value(text));
            } else {
                List<String> known = Stream.of(
                                MILLIS_KEYS,
                                AGE_KEYS,
                                TEXT_KEYS,
                                PLAIN_KEYS,
                                List.of(BYTES_KEY, FACTOR_KEY, PLUGIN_KEY))
                        .flatMap(List::stream)
                        .toList();
                throw new TypeConversionException(
                        "there is no setting " + key + "; " + Spelling.advice(key, known, "see --help"));
            }
        });
        return settings;
    }

    /** Reads headers or arguments, in which whole numbers, true and false are not text. */
    public static ObjectNode table(Map<String, String> typed) {
        ObjectNode table = Api.object();
        typed.forEach((key, text) -> table.set(key, value(text)));
        return table;
    }

    /** A number with a leading zero is a code, and quotes keep anything text. */
    private static JsonNode value(String text) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (text.matches("0|-?[1-9]\\d{0,17}")) {
            return nodes.numberNode(Long.parseLong(text));
        }
        return text.matches("true|false")
                ? nodes.booleanNode(text.equals("true"))
                : nodes.textNode(text.replaceFirst("(?s)^\"(.*)\"$", "$1"));
    }

    /** Writes an age in the largest of RabbitMQ's units that loses nothing. */
    private static String age(long millis) {
        long seconds = (millis + 999) / 1000;
        return seconds % 86_400 == 0
                ? seconds / 86_400 + "D"
                : seconds % 3600 == 0 ? seconds / 3600 + "h" : seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
    }

    private static String complete(String stamp, ZonedDateTime now) {
        if (stamp.matches("\\d\\d?:.*")) {
            return now.toLocalDate() + "T" + (stamp.charAt(1) == ':' ? "0" : "") + stamp;
        }
        return stamp.contains("T") ? stamp : stamp + "T00:00";
    }

    private static long millis(String text) {
        OptionalLong millis = text.isBlank() ? OptionalLong.empty() : Quantities.millis(plain(text));
        return millis.orElseThrow(() ->
                new TypeConversionException("'" + text + "' is no length of time; write it like 30s, 10m or 1h30m"));
    }

    private static long bytes(String text) {
        OptionalLong bytes = text.isBlank() ? OptionalLong.empty() : Quantities.bytes(plain(text));
        return bytes.orElseThrow(
                () -> new TypeConversionException("'" + text + "' is no size; write it like 64KiB or 512MB"));
    }

    private static String plain(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}
