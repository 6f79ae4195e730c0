package dev.braidmq.rocketmq.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message's properties as they travel: each name, the character 1, its value and the character 2. They are scanned
 * where they lie, since most messages are only asked for a few.
 */
public record Properties(String text) {
    public static final Properties NONE = new Properties("");

    /** Their size travels in 16 bits with a sign. */
    public static final int MAX_BYTES = Short.MAX_VALUE;

    public static final String TAGS = "TAGS";
    public static final String KEYS = "KEYS";
    public static final String TRANSACTIONAL = "TRAN_MSG";

    /** The id that the producer gave the message, which is the one that applications see. */
    public static final String UNIQUE_KEY = "UNIQ_KEY";

    /** A client traces a send or a delivery only if the broker names a region with it. */
    public static final String REGION = "MSG_REGION";

    public static final String DEFAULT_REGION = "DefaultRegion";

    private static final char AFTER_NAME = 1;
    private static final char AFTER_VALUE = 2;

    public static Properties of(ByteBuffer bytes) {
        return new Properties(FrameReader.text(bytes));
    }

    /** Whether a name or a value can be written. */
    public static boolean canHold(String word) {
        return word.indexOf(AFTER_NAME) < 0 && word.indexOf(AFTER_VALUE) < 0;
    }

    /** Adds a property to a text of them. */
    public static void append(StringBuilder text, String name, String value) {
        text.append(name).append(AFTER_NAME).append(value).append(AFTER_VALUE);
    }

    public @Nullable String get(String name) {
        int start = find(name);
        return start < 0 ? null : text.substring(start + name.length() + 1, endOf(start));
    }

    public String get(String name, String otherwise) {
        String value = get(name);
        return value == null ? otherwise : value;
    }

    public Properties with(String name, Object value) {
        String rest = without(name).text;
        boolean closed = rest.isEmpty() || rest.charAt(rest.length() - 1) == AFTER_VALUE;
        return new Properties((closed ? rest : rest + AFTER_VALUE) + name + AFTER_NAME + value + AFTER_VALUE);
    }

    public Properties withDefault(String name, Object value) {
        return find(name) < 0 ? with(name, value) : this;
    }

    public Properties without(String name) {
        if (find(name) < 0) {
            return this;
        }
        StringBuilder rest = new StringBuilder(text.length());
        for (int start = 0; start < text.length(); start = endOf(start) + 1) {
            if (!isNamed(start, name)) {
                rest.append(text, start, endOf(start)).append(AFTER_VALUE);
            }
        }
        return new Properties(rest.toString());
    }

    public Map<String, String> toMap() {
        Map<String, String> all = new LinkedHashMap<>();
        for (int start = 0; start < text.length(); start = endOf(start) + 1) {
            String pair = text.substring(start, endOf(start));
            int middle = pair.indexOf(AFTER_NAME);
            if (middle > 0) {
                all.putIfAbsent(pair.substring(0, middle), pair.substring(middle + 1));
            }
        }
        return all;
    }

    public ByteBuffer toBytes() {
        return ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Returns where a property starts, or -1. */
    private int find(String name) {
        for (int start = 0; start < text.length(); start = endOf(start) + 1) {
            if (isNamed(start, name)) {
                return start;
            }
        }
        return -1;
    }

    private boolean isNamed(int start, String name) {
        int end = start + name.length();
        return end < text.length() && text.charAt(end) == AFTER_NAME && text.startsWith(name, start);
    }

    private int endOf(int start) {
        int end = text.indexOf(AFTER_VALUE, start);
        return end < 0 ? text.length() : end;
    }
}
