package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.JobCounts;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.value.Roster;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A key that may hold unfinished work, and how much. */
public record BacklogView(String vhost, int database, KeyType type, String name, WaitingJobs jobs) {
    static Roster<BacklogView> all(Keyspace keyspace, Set<String> vhosts) {
        return Roster.of(
                keyspace.backlogs(vhosts),
                named -> named.database().vhost(),
                named -> named.key().toString(),
                BacklogView::of);
    }

    private static @Nullable BacklogView of(Keyspace.Named named) {
        Database database = named.database();
        KeyValue value = database.getIfReadable(named.key());
        return value == null
                ? null
                : new BacklogView(
                        database.vhost(),
                        database.number(),
                        value.type(),
                        named.key().toString(),
                        JobCounts.in(value));
    }
}
