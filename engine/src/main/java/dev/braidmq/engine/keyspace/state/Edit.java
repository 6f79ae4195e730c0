package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.function.Consumer;

/** The outcome of a decision about one key. Immutable, since a checkpoint's edits are encoded on another thread. */
public interface Edit extends Held.Holder {
    EditType type();

    void writeTo(FieldWriter out);

    /**
     * Reads the pages that applying it would change, besides those of its key. One that is damaged then stops the command, and
     * not the engine.
     */
    default void prepare(Database database, Bytes key) {}

    /** Whether applying it looks up the key that it names. */
    default boolean isOfItsKey() {
        return true;
    }

    /** Throws IllegalArgumentException if it makes no sense there. */
    @Applies
    void applyTo(Database database, Bytes key);

    @Override
    default void forEachHeld(Consumer<Held> visitor) {}

    /** Whether it is no news to those who watch the key or wait on it. */
    default boolean isQuiet() {
        return false;
    }

    /** Whether it is news only to those who wait on the key, as it leaves the key's own data alone. */
    default boolean sparesWatches() {
        return false;
    }
}
