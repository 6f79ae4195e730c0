package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.state.JobCounts;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.keyspace.state.Mark;
import dev.braidmq.engine.keyspace.state.StreamValue;
import dev.braidmq.engine.value.Roster;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes streams for operators, without reading their entries. One with no group is nobody's backlog, and is left out. */
final class StreamViews {
    private StreamViews() {}

    static Roster<StreamView> all(Keyspace keyspace, Set<String> vhosts) {
        return Roster.of(
                keyspace.marked(vhosts, Mark.STREAM),
                stream -> stream.database().vhost(),
                stream -> stream.key().toString(),
                StreamViews::view);
    }

    private static @Nullable StreamView view(Keyspace.Named named) {
        if (!(named.database().getIfReadable(named.key()) instanceof StreamValue stream)
                || stream.groups().isEmpty()) {
            return null;
        }
        WaitingJobs jobs = JobCounts.forGroupsOf(stream);
        return new StreamView(
                named.database().vhost(),
                named.database().number(),
                named.key().toString(),
                jobs.inStreams(),
                jobs.unacknowledged());
    }
}
