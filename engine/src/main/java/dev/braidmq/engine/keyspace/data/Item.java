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
        return new ItemParser().readItem(in).item();
    }

    /** Returns the items of a stored chunk. */
    public static List<Item> readAll(Blob chunk) {
        ItemParser parser = new ItemParser();
        return chunk.payload().list(in -> parser.readItem(in).item());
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
