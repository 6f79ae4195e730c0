package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.pages.UnknownNames;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.List;
import java.util.function.Consumer;

/** What a checkpoint holds of the keys besides the paged map. The log has none of these. */
final class CheckpointEdits {
    private CheckpointEdits() {}

    /** Where a database's keys are in the map, and what they add up to. The key that it names means nothing. */
    record Counted(long lastId, long id, long lastSerial, KeyTotals totals, List<UnknownNames> unknownNames)
            implements Edit {
        static Counted read(FieldReader in) {
            return new Counted(in.number(), in.number(), in.number(), new KeyTotals(in), in.list(UnknownNames::read));
        }

        @Override
        public EditType type() {
            return EditType.COUNTED;
        }

        @Override
        public boolean isOfItsKey() {
            return false;
        }

        @Override
        public void writeTo(FieldWriter out) {
            totals.writeTo(out.number(lastId).number(id).number(lastSerial));
            out.number(unknownNames.size());
            unknownNames.forEach(names -> names.writeTo(out));
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.keyspace.pages.restoreLastId(lastId);
            database.restore(id, lastSerial, totals);
            database.unknownNames = unknownNames;
        }
    }

    /** A key that the map has no true entries for, as a page that they belong in is damaged. */
    @SuppressWarnings("ArrayRecordComponent") // It is only written and applied.
    record Unfiled(byte[] image, List<Held> held) implements Edit {
        static Unfiled read(FieldReader in) {
            return new Unfiled(in.bytes(), List.of());
        }

        @Override
        public EditType type() {
            return EditType.UNFILED;
        }

        @Override
        public boolean isOfItsKey() {
            return false;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(image);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.keyspace.cache.restore(database, key, image);
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            held.forEach(visitor);
        }
    }
}
