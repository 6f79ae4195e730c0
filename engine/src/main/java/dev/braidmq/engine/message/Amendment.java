package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What consumers have said of a message as they gave it back. It stays with the message in that queue.
 *
 * @param untriedCount how often it was given back without an attempt at it
 * @param headers added to each later delivery, and to its dead letter
 */
public record Amendment(int untriedCount, Map<String, Value> headers) {
    public static final Amendment NONE = new Amendment(0, Map.of());
    public static final Amendment UNTRIED = new Amendment(1, Map.of());

    /** The most that a message's amendment may take in the log. */
    public static final int MAX_BYTES = 16 << 10;

    public static Amendment read(FieldReader in) {
        return new Amendment(in.integer(), Fields.readTable(in));
    }

    public FieldWriter writeTo(FieldWriter out) {
        Fields.writeTable(out.number(untriedCount), headers);
        return out;
    }

    /** Adds a later one, whose headers replace those of the same names. */
    public Amendment then(Amendment later) {
        Map<String, Value> all = new LinkedHashMap<>(headers);
        all.putAll(later.headers);
        return new Amendment((int) Math.min(Integer.MAX_VALUE, (long) untriedCount + later.untriedCount), all);
    }
}
