package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.HashValue;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.ListValue;
import dev.braidmq.engine.keyspace.state.StreamEdits;
import dev.braidmq.engine.keyspace.state.StreamValue;
import dev.braidmq.engine.keyspace.state.StringValue;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the keys that hold a damaged blob, and takes out of them the least that can go: a value, or a chunk of items. */
public final class DamagedValues {
    private static final int MAX_SHOWN_KEY_CHARS = 200;

    /** What a {@link Walk} asks and tells. */
    public interface Visitor {
        boolean isWanted(BlobRef blob);

        void found(Place place);

        /** Has a blob read some time later, unless it cannot link to any that is wanted. */
        void inspect(BlobRef blob, Consumer<Blob> inspection);
    }

    /**
     * Where a key held a damaged blob.
     *
     * @param field that of a hash
     * @param chunk the stored chunk that is damaged, or whose item is
     * @param position that item's in the chunk's blob
     */
    public record Place(
            Database database,
            Bytes key,
            BlobRef damaged,
            @Nullable Bytes field,
            @Nullable BlobRef chunk,
            int position) {
        public boolean isChunk() {
            return damaged.equals(chunk);
        }

        /** Returns how many values would go with it, which is 0 once the key has let go of it. */
        public long count() {
            KeyValue value = database.getIfReadable(key);
            if (value instanceof ChunkedList list) {
                return list.chunks().stream()
                        .mapToLong(each -> positionsIn(each).cardinality())
                        .sum();
            }
            Payload payload = value instanceof HashValue hash && field != null
                    ? valueIfReadable(hash, field)
                    : value instanceof StringValue string && field == null ? string.value() : null;
            return payload != null && payload.parts().contains(damaged) ? 1 : 0;
        }

        public String describe() {
            KeyValue value = database.getIfReadable(key);
            String name = key.toString();
            return (value == null ? "key" : value.type().label()) + " '"
                    + (name.length() > MAX_SHOWN_KEY_CHARS ? name.substring(0, MAX_SHOWN_KEY_CHARS) + "..." : name)
                    + "' in database " + database.number() + " of vhost '" + database.vhost() + "'";
        }

        private BitSet positionsIn(Chunk each) {
            BitSet positions = new BitSet(0);
            Chunk.Stored stored = each.stored();
            if (stored == null) {
                for (int at = 0; chunk == null && at < each.count(); at++) {
                    positions.set(at, each.resident().get(at).value().parts().contains(damaged));
                }
            } else if (stored.blob().equals(chunk) && isChunk()) {
                positions.set(0, each.count());
            } else if (stored.blob().equals(chunk) && position >= stored.from() && position < stored.to()) {
                positions.set(position - stored.from());
            }
            return positions;
        }
    }

    /** Goes once over the keys of every database, while those change. */
    public static final class Walk {
        private final ArrayDeque<Database> databases;
        private final Visitor visitor;
        private final ArrayDeque<Bytes> keys = new ArrayDeque<>();

        /** Keys that are made once the walk has come to their database are left out, so that it ends. */
        private long lastSerial;

        private long cursor;
        private long fieldCursor;
        private boolean hasLastPage;

        private Walk(List<Database> databases, Visitor visitor) {
            this.databases = new ArrayDeque<>(databases);
            this.visitor = visitor;
        }

        /** Visits up to so many keys or fields, and returns whether any may be left. */
        public boolean visit(int count) {
            while (!databases.isEmpty()
                    && ((hasLastPage && keys.isEmpty())
                            || databases.element().totals().loggedBytes() == 0)) {
                databases.remove();
                keys.clear();
                cursor = 0;
                fieldCursor = 0;
                hasLastPage = false;
            }
            Database database = databases.peek();
            if (database == null) {
                return false;
            }
            if (keys.isEmpty()) {
                lastSerial = cursor == 0 ? database.order().lastSerial() : lastSerial;
                Scan page = database.order().readable(cursor, lastSerial, count);
                keys.addAll(page.names());
                cursor = page.cursor();
                hasLastPage = cursor == 0;
            }
            while (!keys.isEmpty() && visit(database, keys.element(), count)) {
                keys.remove();
            }
            return true;
        }

        /** Returns whether it is done with the key. */
        private boolean visit(Database database, Bytes key, int maxFields) {
            KeyValue value = database.getIfReadable(key);
            long from = fieldCursor;
            fieldCursor = 0;
            if (value instanceof StringValue string) {
                visit(string.value(), part -> new Place(database, key, part, null, null, 0));
            } else if (value instanceof HashValue hash && hash.loggedBytes() > 0) {
                Scan page = scanIfReadable(hash, from, maxFields);
                for (Bytes field : page.names()) {
                    visit(valueIfReadable(hash, field), part -> new Place(database, key, part, field, null, 0));
                }
                fieldCursor = page.cursor();
            } else if (value instanceof ChunkedList list) {
                list.chunks().forEach(chunk -> visit(database, key, chunk));
            }
            return fieldCursor == 0;
        }

        private static Scan scanIfReadable(HashValue hash, long cursor, int count) {
            try {
                return hash.table().scan(cursor, count);
            } catch (UnreadablePageException damaged) {
                return Scan.NOTHING;
            }
        }

        private void visit(Database database, Bytes key, Chunk chunk) {
            Chunk.Stored stored = chunk.stored();
            if (stored == null) {
                chunk.resident()
                        .forEach(item -> visit(item.value(), part -> new Place(database, key, part, null, null, 0)));
            } else if (visitor.isWanted(stored.blob())) {
                visitor.found(new Place(database, key, stored.blob(), null, stored.blob(), 0));
            } else {
                visitor.inspect(stored.blob(), blob -> {
                    List<Item> items =
                            blob.links().stream().anyMatch(visitor::isWanted) ? Item.readAll(blob) : List.of();
                    IntStream.range(stored.from(), Math.min(stored.to(), items.size()))
                            .forEach(at -> visit(
                                    items.get(at).value(),
                                    part -> new Place(database, key, part, null, stored.blob(), at)));
                });
            }
        }

        private void visit(Payload value, Function<BlobRef, Place> place) {
            for (BlobRef part : value.parts()) {
                if (visitor.isWanted(part)) {
                    visitor.found(place.apply(part));
                }
            }
        }
    }

    private final KeyspaceManager manager;

    public DamagedValues(KeyspaceManager manager) {
        this.manager = manager;
    }

    public Walk walk(Visitor visitor) {
        return new Walk(manager.keyspace.databases(), visitor);
    }

    /** Removes what a place still holds, as a command of a client would, and returns how many values that was. */
    public long giveUp(Place place) throws IOException {
        try (Keys keys = new Keys(manager, place.database.vhost(), new AllRights())) {
            keys.select(place.database.number());
            return keys.run(false, () -> {
                long count = place.count();
                if (count > 0) {
                    remove(keys, place, count);
                    keys.countDropped(DropReason.DAMAGED, count);
                }
                return count;
            });
        } catch (KeyspaceException e) {
            throw new IOException(e.text(), e);
        }
    }

    /** A field in a damaged page counts as empty here. The store has reported the page. */
    private static Payload valueIfReadable(HashValue hash, Bytes field) {
        try {
            return Objects.requireNonNullElse(hash.table().get(field), Payload.EMPTY);
        } catch (UnreadablePageException damaged) {
            return Payload.EMPTY;
        }
    }

    private static void remove(Keys keys, Place place, long count) {
        KeyValue value = place.database.get(place.key);
        if (value instanceof HashValue && place.field != null) {
            keys.hashes().remove(place.key, place.field);
        } else if (!(value instanceof ChunkedList list) || (list instanceof ListValue && list.size() == count)) {
            keys.remove(place.key);
        } else {
            for (Chunk chunk : List.copyOf(list.chunks())) {
                BitSet positions = place.positionsIn(chunk);
                if (!positions.isEmpty()) {
                    removeItems(keys, place.key, list, chunk, positions);
                }
            }
        }
    }

    /** A stream notes the highest id that was deleted, by which its groups know that they cannot count their lag. */
    private static void removeItems(Keys keys, Bytes key, ChunkedList list, Chunk chunk, BitSet positions) {
        int last = positions.length() - 1;
        StreamId lastId = last == chunk.count() - 1
                ? chunk.lastId()
                : keys.access.reader.items(chunk).get(last).position();
        keys.lists().chunked.remove(key, list, chunk, positions);
        if (list instanceof StreamValue stream
                && lastId.isAfter(stream.metadata().maxDeletedId())) {
            StreamMetadata before = stream.metadata();
            keys.access.edit(
                    key,
                    new StreamEdits.MetadataSet(new StreamMetadata(before.lastId(), lastId, before.entriesAdded())));
        }
    }

    /** The keys of a vhost that salvage has lost have no user who could be given rights. */
    private static final class AllRights implements Keys.Rights {
        @Override
        public boolean has(Right right, @Nullable Bytes key) {
            return true;
        }

        @Override
        public Refusal refusal(Right right, @Nullable Bytes key) {
            throw new IllegalStateException("nothing is refused");
        }
    }
}
