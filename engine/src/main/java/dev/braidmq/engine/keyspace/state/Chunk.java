package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Consecutive items of a list or a stream: in memory, or a window on a blob that lists them. */
@Durable
public final class Chunk {
    /**
     * The items from one position up to another of a blob, which links to their values and so keeps them alive.
     *
     * @param lastId that of the last of them, in a stream
     */
    public record Stored(BlobRef blob, int from, int to, StreamId lastId) {
        public Stored {
            if (from >= to) {
                throw new IllegalArgumentException("a chunk cannot be empty");
            }
        }
    }

    /** Empty if it is stored. */
    final List<Item> resident;

    @Nullable
    Stored stored;

    /** The total size of the resident items' values. */
    long bodyBytes;

    /** Where it starts, on a scale whose origin moves as items come and go at the left. */
    long start;

    Chunk(@Nullable Stored stored) {
        this.stored = stored;
        this.resident = stored == null ? new ArrayList<>(2) : List.of();
    }

    public List<Item> resident() {
        return Collections.unmodifiableList(resident);
    }

    public long bodyBytes() {
        return bodyBytes;
    }

    public @Nullable Stored stored() {
        return stored;
    }

    public int count() {
        return stored == null ? resident.size() : stored.to - stored.from;
    }

    public StreamId lastId() {
        return stored == null ? resident.get(resident.size() - 1).position() : stored.lastId;
    }
}
