package dev.braidmq.engine.value;

import java.util.Collection;
import java.util.Map;

/** What values take on the heap, where a reference has four bytes and an object's header twelve. */
public final class Sizes {
    /** An entry of a JDK map or set, with its share of the table. */
    public static final int ENTRY_BYTES = 48;

    private static final int STRING_BYTES = 24;
    private static final int ARRAY_BYTES = 16;
    private static final int MAP_BYTES = 168;
    private static final int LIST_BYTES = 104;
    private static final int VALUE_BYTES = 24;
    private static final int DECIMAL_BYTES = 160;

    private Sizes() {}

    /** One character beyond Latin-1 makes all take two bytes. */
    public static long of(String text) {
        int width = 1;
        for (int i = 0; i < text.length() && width == 1; i++) {
            width = text.charAt(i) > 0xFF ? 2 : 1;
        }
        return STRING_BYTES + ((ARRAY_BYTES + (long) width * text.length() + 7) & ~7);
    }

    public static long ofTexts(Collection<String> texts) {
        return LIST_BYTES
                + texts.stream().mapToLong(text -> Long.BYTES + of(text)).sum();
    }

    /** Empty tables are shared. */
    public static long of(Map<String, Value> table) {
        long bytes = table.isEmpty() ? 0 : MAP_BYTES;
        for (Map.Entry<String, Value> field : table.entrySet()) {
            bytes += ENTRY_BYTES + of(field.getKey()) + of(field.getValue());
        }
        return bytes;
    }

    private static long of(Value value) {
        if (value instanceof Value.Chars chars) {
            return VALUE_BYTES + of(chars.value());
        } else if (value instanceof Value.Array array) {
            return VALUE_BYTES
                    + LIST_BYTES
                    + array.items().stream()
                            .mapToLong(item -> Long.BYTES + of(item))
                            .sum();
        } else if (value instanceof Value.Table table) {
            return VALUE_BYTES + Math.max(MAP_BYTES, of(table.fields()));
        }
        return value instanceof Value.Decimal ? DECIMAL_BYTES : VALUE_BYTES;
    }
}
