package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How edits apply to keys that this node has {@link Lost}. Such a key stays lost until an edit says all that it holds. */
public final class LossEdits {
    private LossEdits() {}

    /**
     * Of the keys whose names have their places in a range, only some are left. This is how keys are given up whose names the
     * leader has lost, on the nodes that still have them. The key that it names means nothing.
     */
    public record OnlyKept(Bytes from, Bytes to, List<Bytes> kept) implements Edit {
        static OnlyKept read(FieldReader in) {
            return new OnlyKept(Bytes.read(in), Bytes.read(in), in.list(Bytes::read));
        }

        @Override
        public EditType type() {
            return EditType.ONLY_KEPT;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(from.array()).bytes(to.array()).number(kept.size());
            kept.forEach(name -> out.bytes(name.array()));
        }

        @Override
        public boolean isOfItsKey() {
            return false;
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.keyspace.pages.map().despiteDamage(() -> keepIn(database));
            database.unknownNames = database.unknownNames.stream()
                    .flatMap(names -> names.without(from, to).stream())
                    .toList();
        }

        @Applies
        private Database keepIn(Database database) {
            Set<Bytes> spared = new HashSet<>(kept);
            for (Bytes name :
                    database.order().between(from, to, Integer.MAX_VALUE).values()) {
                if (!spared.contains(name)) {
                    database.remove(name);
                }
            }
            for (Bytes name : kept) {
                Lost lost = database.get(name) == null ? database.lostOf(name, null) : null;
                if (lost != null) {
                    database.lose(name, lost);
                }
            }
            return database;
        }
    }

    /**
     * Makes ready for an edit that no command of this process has prepared, as at a start or on a follower. Returns whether it is
     * to be applied.
     */
    @Applies
    static boolean prepare(Database database, Bytes key, Edit edit) {
        KeyValue value = database.keyspace.pages.map().despiteDamage(() -> {
            edit.prepare(database, key);
            return database.get(key);
        });
        Lost lost = database.lostOf(key, value);
        if (lost == null || !lost.isWhole() || edit instanceof KeyEdits.Made || edit instanceof KeyEdits.Removed) {
            return true;
        }
        if (edit instanceof KeyEdits.StringSet) {
            // A string keeps its expiry, and any other type does not.
            boolean mayExpire = lost.mayExpire() || (value != null && value.expiresMillis != 0);
            if (mayExpire) {
                database.lose(key, new Lost(lost.pageId(), lost.cause(), true, Map.of()));
            } else {
                database.remove(key);
            }
            return !mayExpire;
        }
        if (value == null) {
            database.lose(key, lost);
        }
        return edit instanceof KeyEdits.Moved || edit instanceof KeyEdits.Expires;
    }
}
