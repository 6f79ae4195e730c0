package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.value.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes lists for operators. A list with no items is no key, and so is not among them. */
public final class ListViews {
    private record Named(Database database, Bytes key) {}

    private ListViews() {}

    public static Roster<ListView> all(Keyspace keyspace, Set<String> vhosts) {
        List<Named> all = new ArrayList<>();
        for (Database database : keyspace.databases()) {
            if (vhosts.contains(database.vhost)) {
                database.listKeys.forEach(key -> all.add(new Named(database, key)));
            }
        }
        return Roster.of(
                all, list -> list.database.vhost, list -> list.key.toString(), list -> view(list.database, list.key));
    }

    public static @Nullable ListView one(Keyspace keyspace, String vhost, int database, String name) {
        return view(keyspace.database(vhost, database), Bytes.of(name));
    }

    private static @Nullable ListView view(Database database, Bytes key) {
        if (!(database.keys.get(key) instanceof Deck.OfList list)) {
            return null;
        }
        WaiterLine line = database.waiters.get(key);
        return new ListView(
                database.vhost,
                database.number,
                key.toString(),
                list.size(),
                line == null ? 0 : line.size(),
                list.expiresMillis);
    }
}
