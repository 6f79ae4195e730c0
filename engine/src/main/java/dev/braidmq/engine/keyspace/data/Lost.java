package dev.braidmq.engine.keyspace.data;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What this node does not know of a key, since it has taken out a damaged page. Other nodes may know it, so the key stays,
 * and gives errors until an operator gives it up.
 */
@Durable
public final class Lost {
    private final String pageId;
    private final String cause;
    private final boolean mayExpire;
    private final Map<Bytes, Long> parts = new TreeMap<>();

    /** @param mayExpire whether the key may have had an expiry, which is lost too */
    public Lost(String pageId, String cause, boolean mayExpire, Map<Bytes, Long> parts) {
        this.pageId = pageId;
        this.cause = cause;
        this.mayExpire = mayExpire;
        this.parts.putAll(parts);
    }

    public static Lost read(FieldReader in) {
        Lost lost = new Lost(Text.decode(in.bytes()), Text.decode(in.bytes()), in.flag(), Map.of());
        for (int left = in.count(); left > 0; left--) {
            lost.parts.put(Bytes.read(in), in.number());
        }
        return lost;
    }

    public void writeTo(FieldWriter out) {
        out.bytes(Text.encode(pageId)).bytes(Text.encode(cause)).flag(mayExpire).number(parts.size());
        parts.forEach((name, count) -> out.bytes(name.array()).number(count));
    }

    public String pageId() {
        return pageId;
    }

    public String cause() {
        return cause;
    }

    public boolean mayExpire() {
        return mayExpire;
    }

    /** Whether nothing is known of the key but its name. */
    public boolean isWhole() {
        return parts.isEmpty();
    }

    /** Returns the members that have lost their values, with 1, or the groups with how many pending entries each has lost. */
    public Map<Bytes, Long> parts() {
        return Collections.unmodifiableMap(parts);
    }

    /** Hears that a member or a group was replaced or removed, and returns whether nothing is lost any more. */
    @Applies
    public boolean replaced(Bytes part) {
        return parts.remove(part) != null && parts.isEmpty();
    }
}
