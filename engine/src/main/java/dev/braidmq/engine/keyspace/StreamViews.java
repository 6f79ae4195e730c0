package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.state.BinarySearch;
import dev.braidmq.engine.keyspace.state.Chunk;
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
        long ready = 0;
        long pending = 0;
        for (StreamValue.Group group : stream.groups().values()) {
            ready += countAfter(stream, group.lastId(), group.entriesRead());
            pending += group.pending().size();
        }
        return new StreamView(
                named.database().vhost(), named.database().number(), named.key().toString(), ready, pending);
    }

    /**
     * Counts the entries after an id. Where that lies within a stored chunk, the group's count of entries read says how
     * far. If that is unknown, or later entries have been deleted, the result may be too high by up to that chunk.
     */
    private static long countAfter(StreamValue stream, StreamId id, long entriesRead) {
        int at = BinarySearch.countLeading(
                stream.chunks(), chunk -> !chunk.lastId().isAfter(id));
        if (at == stream.chunkCount()) {
            return 0;
        }
        Chunk chunk = stream.chunk(at);
        long most = stream.size() - stream.indexOf(chunk);
        if (chunk.stored() == null) {
            return most
                    - BinarySearch.countLeading(
                            chunk.resident(), item -> !item.position().isAfter(id));
        }
        long counted = stream.metadata().entriesAdded() - entriesRead;
        return entriesRead == StreamGroups.UNKNOWN ? most : Math.max(most - chunk.count() + 1, Math.min(most, counted));
    }
}
