package dev.braidmq.engine.audit;

import dev.braidmq.engine.value.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * One line of the log: an event's name and then {@code name=value} pairs. A value is quoted and escaped, so it can pass for
 * neither another pair nor another line. The pairs are also in the MDC, where layouts for JSON find them.
 */
final class AuditLine {

    private static final Logger AUDIT = LoggerFactory.getLogger("dev.braidmq.audit");
    private static final Logger CONNECTIONS = LoggerFactory.getLogger("dev.braidmq.connections");

    private static final int MAX_VALUE_CHARS = 600;
    private static final Pattern URI_CREDENTIALS = Pattern.compile("://[^/\\s]*@");
    private static final Pattern CUT_URI = Pattern.compile("://[^/\\s]*$");
    private static final Set<String> NAMES = Set.of("name", "vhost", "in");

    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");

    /** A value as the MDC has it, and whether the line has it without quotes. */
    private record Field(String text, boolean isPlain) {}

    private final Action action;
    private final String name;
    private final Map<String, Field> fields = new LinkedHashMap<>();

    AuditLine(Action action, String name) {
        this.action = action;
        this.name = name;
    }

    static boolean isWanted(Action action) {
        return action.isWarning()
                ? loggerOf(action).isWarnEnabled()
                : loggerOf(action).isInfoEnabled();
    }

    /** Adds a pair. A change of rights is given whole but for its names' credentials, or padding could hide what it grants. */
    AuditLine with(String field, String value) {
        boolean isWhole = action.limit == Action.Limit.NONE;
        String kept = isWhole ? value : shortened(value);
        String safe = isWhole && !NAMES.contains(field) ? kept : masked(kept);
        boolean isPlain = isPlain(safe);
        String shown = isPlain ? safe : visible(safe);
        fields.put(field, new Field(shown, isPlain));
        return this;
    }

    AuditLine withAny(String field, String value) {
        return value.isEmpty() ? this : with(field, value);
    }

    void write() {
        StringBuilder line = new StringBuilder(name);
        fields.forEach((field, value) ->
                line.append(' ').append(field).append('=').append(value.isPlain ? value.text : quoted(value.text)));
        fields.put("event", new Field(name, true));
        fields.forEach((field, value) -> MDC.put(field, value.text));
        try {
            if (action.isWarning()) {
                loggerOf(action).warn("{}", line);
            } else {
                loggerOf(action).info("{}", line);
            }
        } finally {
            fields.keySet().forEach(MDC::remove);
        }
    }

    private static Logger loggerOf(Action action) {
        return action.isOfAConnection() ? CONNECTIONS : AUDIT;
    }

    /** A URI that is cut may have lost the end of its password, and the sign that it was one. */
    private static String shortened(String value) {
        return value.length() <= MAX_VALUE_CHARS
                ? value
                : CUT_URI.matcher(value.substring(0, MAX_VALUE_CHARS)).replaceAll("://***") + "...";
    }

    /** People paste a URI where a name belongs. */
    private static String masked(String value) {
        return value.contains("://") ? URI_CREDENTIALS.matcher(value).replaceAll("://***@") : value;
    }

    /** Besides control characters, it spells out those that hide or reorder text, as one name could pass for another. */
    private static String visible(String value) {
        return INVISIBLE
                .matcher(Text.printable(value))
                .replaceAll(found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
    }

    private static boolean isPlain(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c > 'z' || !(Character.isLetterOrDigit(c) || "_./:@%-".indexOf(c) >= 0)) {
                return false;
            }
        }
        return !value.isEmpty();
    }

    private static String quoted(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
