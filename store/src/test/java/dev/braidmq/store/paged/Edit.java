package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** A record that changes the map under test. Without a value it removes a range, or one key if there is no end. */
final class Edit implements Recordable {
    static final int TYPE = 1;

    private final byte[] key;
    private final byte[] value;
    private final byte[] to;
    private final List<Held> held;

    private Edit(byte[] key, byte[] value, byte[] to, List<Held> held) {
        this.key = key;
        this.value = value;
        this.to = to;
        this.held = held;
    }

    static Edit put(byte[] key, byte[] value, Held... held) {
        return new Edit(key, value, null, List.of(held));
    }

    static Edit remove(byte[] key) {
        return new Edit(key, null, null, List.of());
    }

    static Edit removeRange(byte[] from, byte[] to) {
        return new Edit(from, null, to, List.of());
    }

    static Edit read(FieldReader in) {
        return new Edit(
                in.bytes(),
                in.flag() ? in.bytes() : null,
                in.flag() ? in.bytes() : null,
                in.list(one -> new Held(new BlobRef(one.number(), one.integer()), false)));
    }

    byte[] value() {
        return value;
    }

    List<Held> held() {
        return held;
    }

    @Override
    public int type() {
        return TYPE;
    }

    @Override
    public void writeTo(FieldWriter out) {
        out.bytes(key);
        for (byte[] optional : Arrays.asList(value, to)) {
            out.flag(optional != null);
            if (optional != null) {
                out.bytes(optional);
            }
        }
        out.number(held.size());
        held.forEach(one -> out.number(one.blob().address()).number(one.blob().sizeBytes()));
    }

    /** Returns the value that was there, or how many entries went. */
    Object applyTo(PagedMap map) {
        if (to != null) {
            return map.removeRange(key, to);
        }
        return value == null ? map.remove(key) : map.put(key, value, held);
    }

    /** Does the same to the model, which keeps the edit that put each entry. */
    Object applyTo(NavigableMap<byte[], Edit> model) {
        if (to != null) {
            Map<byte[], Edit> range = PagedStore.range(model, key, to);
            long count = range.size();
            range.clear();
            return count;
        }
        Edit old = value == null ? model.remove(key) : model.put(key, this);
        return old == null ? null : old.value;
    }
}
