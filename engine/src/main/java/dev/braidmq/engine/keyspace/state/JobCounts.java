package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.JobRole;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import org.jspecify.annotations.Nullable;

/** Counts the unfinished work in one key, without reading any of its items. */
public final class JobCounts {
    private JobCounts() {}

    public static WaitingJobs in(@Nullable KeyValue value) {
        JobRole role = value == null ? JobRole.NONE : value.role;
        if (value instanceof ListValue list) {
            return new WaitingJobs(
                    1, role == JobRole.READY ? list.size() : 0, 0, 0, 0, role == JobRole.ACTIVE ? list.size() : 0);
        } else if (role == JobRole.NONE) {
            return WaitingJobs.NONE;
        } else if (value instanceof Members<?> members) {
            int size = members.table().size();
            return new WaitingJobs(0, 0, 0, role == JobRole.READY ? size : 0, role == JobRole.READY ? 0 : size, 0);
        }
        return value instanceof StreamValue stream ? forGroupsOf(stream) : WaitingJobs.NONE;
    }

    /** Counts what a stream's groups have yet to finish, whatever its entries are. */
    public static WaitingJobs forGroupsOf(StreamValue stream) {
        long ready = 0;
        long pending = 0;
        for (StreamValue.Group group : stream.groups.values()) {
            ready += countAfter(stream, group.lastId, group.entriesRead);
            pending += group.pending.size();
        }
        return new WaitingJobs(0, 0, ready, 0, 0, pending);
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
        return entriesRead < 0 ? most : Math.max(most - chunk.count() + 1, Math.min(most, counted));
    }
}
