package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.List;
import java.util.function.Consumer;

/** Edits of the items of lists and streams. */
public final class ChunkedListEdits {
    private ChunkedListEdits() {}

    public record Inserted(long index, List<Item> items) implements Edit {

        @Override
        public EditType type() {
            return EditType.INSERTED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Item.writeAll(out.number(index), items);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, ChunkedList.class).insert(index, items);
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            items.forEach(item -> item.value().forEachHeld(visitor));
        }
    }

    public record Cut(long index, long count) implements Edit {

        @Override
        public EditType type() {
            return EditType.CUT;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(index).number(count);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, ChunkedList.class).remove(index, count);
        }
    }

    /** A stored chunk took the place of so many items. */
    public record Placed(long index, long replacedCount, Chunk.Stored chunk) implements Edit {
        static Placed read(FieldReader in, boolean withLinkedBytes) {
            return new Placed(in.number(), in.number(), Chunk.Stored.read(in, withLinkedBytes));
        }

        @Override
        public EditType type() {
            return chunk.linkedBytes() > 0 ? EditType.PLACED_WITH_LINKS : EditType.PLACED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            chunk.writeTo(out.number(index).number(replacedCount), chunk.linkedBytes() > 0);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, ChunkedList.class).place(index, replacedCount, chunk);
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            visitor.accept(new Held(chunk.blob(), true));
        }
    }
}
