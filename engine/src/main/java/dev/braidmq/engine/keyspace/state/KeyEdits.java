package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.function.Consumer;

/** Edits of keys of any type, and of strings. */
public final class KeyEdits {
    private KeyEdits() {}

    /** A key began to hold something empty. Whatever fills it follows in the same batch. */
    public record Made(KeyType made) implements Edit {
        static Made read(FieldReader in) {
            return new Made(KeyType.ofCode(in.integer()));
        }

        @Override
        public EditType type() {
            return EditType.MADE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(made.code());
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.put(key, KeyValue.of(made, database.keyspace.pages));
        }
    }

    public record Removed() implements Edit {

        @Override
        public EditType type() {
            return EditType.REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.remove(key);
        }
    }

    /** A time of 0 means never. */
    public record Expires(long millis) implements Edit {

        @Override
        public EditType type() {
            return EditType.EXPIRES;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(millis);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.setExpiry(key, millis);
        }
    }

    /** It takes its expiry with it, and replaces whatever was there. */
    public record Moved(int toDatabase, Bytes toKey) implements Edit {

        @Override
        public EditType type() {
            return EditType.MOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(toDatabase).bytes(toKey.array());
        }

        @Override
        public void prepare(Database database, Bytes key) {
            database.prepareToMove(key, database.keyspace.database(database.vhost, toDatabase), toKey);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.move(key, database.keyspace.database(database.vhost, toDatabase), toKey);
        }
    }

    /** Every key of the database went. The key that it names means nothing. */
    public record Flushed() implements Edit {

        @Override
        public EditType type() {
            return EditType.FLUSHED;
        }

        @Override
        public boolean isOfItsKey() {
            return false;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.clear();
        }
    }

    /** A key that held anything else loses that, and its expiry. */
    public record StringSet(Payload value) implements Edit {

        @Override
        public EditType type() {
            return EditType.STRING_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            value.writeTo(out);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            if (!(database.get(key) instanceof StringValue)) {
                database.put(key, new StringValue());
            }
            database.require(key, StringValue.class).set(value);
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            value.forEachHeld(visitor);
        }
    }
}
