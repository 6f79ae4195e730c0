package dev.braidmq.engine.keyspace.data;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An element of a list, or an entry of a stream, which has an id. */
public record Item(Payload value, @Nullable StreamId id) {
    private static final int OVERHEAD_BYTES = 32;

    public static Item read(FieldReader in) {
        return new Item(Payload.read(in), in.flag() ? StreamId.read(in) : null);
    }

    /** Returns the items of a stored chunk. */
    public static List<Item> readAll(Blob chunk) {
        return chunk.payload().list(Item::read);
    }

    /** Whether any item of a stored chunk can be the given bytes. It builds nothing, which makes a long search quick. */
    public static boolean anyMayBe(Blob chunk, byte[] value, int hash) {
        FieldReader in = chunk.payload();
        for (int left = in.count(); left > 0; left--) {
            if (Payload.readMayBe(in, value, hash)) {
                return true;
            }
            if (in.flag()) {
                StreamId.read(in);
            }
        }
        return false;
    }

    public static void writeAll(FieldWriter out, List<Item> items) {
        out.number(items.size());
        for (int i = 0; i < items.size(); i++) {
            Item item = items.get(i);
            item.value.writeTo(out);
            out.flag(item.id != null);
            if (item.id != null) {
                item.id.writeTo(out);
            }
        }
    }

    /** Returns its id, or the lowest there is for the element of a list. */
    public StreamId position() {
        return id == null ? StreamId.MIN : id;
    }

    public long costBytes() {
        return value.costBytes() + (id == null ? 1 : 2) * (long) OVERHEAD_BYTES;
    }
}
