package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.keyspace.state.ListValue;
import dev.braidmq.engine.value.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes lists for operators. A list with no items is no key, and so is not among them. */
final class ListViews {
    private record Named(Database database, Bytes key) {}

    private final Keyspace keyspace;
    private final KeyListeners listeners;

    ListViews(Keyspace keyspace, KeyListeners listeners) {
        this.keyspace = keyspace;
        this.listeners = listeners;
    }

    Roster<ListView> all(Set<String> vhosts) {
        List<Named> all = new ArrayList<>();
        for (Database database : keyspace.databases()) {
            if (vhosts.contains(database.vhost())) {
                database.listKeys().forEach(key -> all.add(new Named(database, key)));
            }
        }
        return Roster.of(
                all, list -> list.database.vhost(), list -> list.key.toString(), list -> view(list.database, list.key));
    }

    @Nullable
    ListView one(String vhost, int database, String name) {
        return view(keyspace.database(vhost, database), Bytes.of(name));
    }

    private @Nullable ListView view(Database database, Bytes key) {
        if (!(database.keys().get(key) instanceof ListValue list)) {
            return null;
        }
        return new ListView(
                database.vhost(),
                database.number(),
                key.toString(),
                list.size(),
                listeners.waiterCount(database, key),
                list.expiresMillis());
    }
}
