package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.keyspace.state.ListValue;
import dev.braidmq.engine.keyspace.state.Mark;
import dev.braidmq.engine.value.Roster;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes lists for operators. A list with no items is no key, and so is not among them. */
final class ListViews {
    private final Keyspace keyspace;
    private final KeyListeners listeners;

    ListViews(Keyspace keyspace, KeyListeners listeners) {
        this.keyspace = keyspace;
        this.listeners = listeners;
    }

    Roster<ListView> all(Set<String> vhosts) {
        return Roster.of(
                keyspace.marked(vhosts, Mark.LIST),
                list -> list.database().vhost(),
                list -> list.key().toString(),
                list -> view(list.database(), list.key()));
    }

    @Nullable
    ListView one(String vhost, int database, String name) {
        return view(keyspace.database(vhost, database), Bytes.of(name));
    }

    private @Nullable ListView view(Database database, Bytes key) {
        if (!(database.getIfReadable(key) instanceof ListValue list)) {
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
