package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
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
     * @param linkedBytes the size of all the values that the blob links to, or 0 for a chunk of format 1
     */
    public record Stored(BlobRef blob, int from, int to, StreamId lastId, long linkedBytes) {
        public Stored {
            if (from >= to) {
                throw new IllegalArgumentException("a chunk cannot be empty");
            }
        }

        static Stored read(FieldReader in, boolean withLinkedBytes) {
            return new Stored(
                    new BlobRef(in.number(), in.integer()),
                    in.integer(),
                    in.integer(),
                    StreamId.read(in),
                    withLinkedBytes ? in.number() : 0);
        }

        void writeTo(FieldWriter out, boolean withLinkedBytes) {
            lastId.writeTo(out.number(blob.address())
                    .number(blob.sizeBytes())
                    .number(from)
                    .number(to));
            if (withLinkedBytes) {
                out.number(linkedBytes);
            }
        }

        Stored narrowed(int newFrom, int newTo) {
            return new Stored(blob, newFrom, newTo, lastId, linkedBytes);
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

    /** Returns how much of the log its blob keeps alive. */
    long storedBytes() {
        return stored == null ? 0 : stored.blob.sizeBytes() + stored.linkedBytes;
    }

    public int count() {
        return stored == null ? resident.size() : stored.to - stored.from;
    }

    public StreamId lastId() {
        return stored == null ? resident.get(resident.size() - 1).position() : stored.lastId;
    }
}
