package dev.braidmq.engine.keyspace;

import dev.braidmq.store.Held;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.function.Consumer;

/** Edits of keys of any type, and of strings. */
final class KeyEdits {
    private KeyEdits() {}

    /** A key began to hold something empty. Whatever fills it follows in the same batch. */
    record Made(KeyType made) implements Edit {
        static Made read(FieldReader in) {
            return new Made(KeyType.ofCode(in.integer()));
        }

        @Override
        public EditType type() {
            return EditType.MADE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(made.code);
        }

        @Override
        public void applyTo(Database database, Bytes key) {
            database.put(key, Holding.of(made, database.keyspace));
        }
    }

    record Removed() implements Edit {

        @Override
        public EditType type() {
            return EditType.REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void applyTo(Database database, Bytes key) {
            database.remove(key);
        }
    }

    /** A time of 0 means never. */
    record Expires(long millis) implements Edit {

        @Override
        public EditType type() {
            return EditType.EXPIRES;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(millis);
        }

        @Override
        public void applyTo(Database database, Bytes key) {
            database.setExpiry(key, database.require(key, Holding.class), millis);
        }
    }

    /** It takes its expiry with it, and replaces whatever was there. */
    record Moved(int toDatabase, Bytes toKey) implements Edit {

        @Override
        public EditType type() {
            return EditType.MOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(toDatabase).bytes(toKey.array());
        }

        @Override
        public void applyTo(Database database, Bytes key) {
            Database target = database.keyspace.database(database.vhost, toDatabase);
            long expiresMillis = database.require(key, Holding.class).expiresMillis;
            Holding holding = database.take(key);
            target.put(toKey, holding);
            target.setExpiry(toKey, holding, expiresMillis);
        }
    }

    /** Every key of the database went. The key that it names means nothing. */
    record Flushed() implements Edit {

        @Override
        public EditType type() {
            return EditType.FLUSHED;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void applyTo(Database database, Bytes key) {
            database.clear();
        }
    }

    /** A key that held anything else loses that, and its expiry. */
    record StringSet(Datum value) implements Edit {

        @Override
        public EditType type() {
            return EditType.STRING_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            value.writeTo(out);
        }

        @Override
        public void applyTo(Database database, Bytes key) {
            if (!(database.keys.get(key) instanceof StringHolding)) {
                database.put(key, new StringHolding(database.keyspace));
            }
            database.require(key, StringHolding.class).set(value);
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            value.forEachHeld(visitor);
        }
    }
}
