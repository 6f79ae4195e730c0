package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.Fetcher;
import dev.braidmq.store.Trail;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets values and stored chunks for the command at hand. What is not in memory stops a command that may still wait, and
 * is read at once for any other, up to a limit.
 */
final class PayloadReader {
    /** The most that one command, transaction or script may have read while every other client waits. */
    private static final long MAX_BLOCKING_BYTES = 256 << 20;

    /** The most that one operation returns, unless it is a single value. */
    private static final long MAX_RESULT_BYTES = 32 << 20;

    private static final int RESULT_OVERHEAD_BYTES = 32;
    private static final int MAX_DECODED_CHUNKS = 32;

    final Fetcher fetcher;

    /** Whether the command at hand has changed nothing and can be run again. */
    boolean mayWait;

    /** That of the list or stream whose values are being read. */
    @Nullable
    Trail trail;

    private final MessageBlobs blobs;
    private final Scheduler scheduler;

    /** In the order of their last use. */
    private final Map<BlobRef, List<Item>> decoded = new LinkedHashMap<>(MAX_DECODED_CHUNKS, 0.75f, true);

    /** An entry goes when its list does. */
    private final Map<ChunkedList, ReadAheadState> readAheads = new WeakHashMap<>();

    private long blockingLimit;
    private boolean stopped;
    private boolean advanced;

    PayloadReader(Fetcher fetcher, MessageBlobs blobs, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.fetcher = fetcher;
        this.blobs = blobs;
    }

    void begin(boolean commandMayWait) {
        mayWait = commandMayWait;
        stopped = false;
        advanced = false;
        blockingLimit = fetcher.blockingBytes() + MAX_BLOCKING_BYTES;
    }

    /** Returns so many bytes and a value's, and refuses if that is more than one operation may return. */
    static long addToResult(long resultBytes, Payload value) {
        long sum = resultBytes + RESULT_OVERHEAD_BYTES + value.sizeBytes();
        if (sum > MAX_RESULT_BYTES && resultBytes > 0) {
            throw KeyspaceException.tooLarge(
                    "the result would have more than " + MAX_RESULT_BYTES + " bytes; ask for less at a time");
        }
        return sum;
    }

    ReadAheadState readAheadOf(ChunkedList list) {
        return readAheads.computeIfAbsent(list, absent -> new ReadAheadState());
    }

    @Nullable
    ReadAheadState findReadAhead(ChunkedList list) {
        return readAheads.get(list);
    }

    byte[] value(Payload value) {
        return values(List.of(value), List::of).get(0);
    }

    /** Reads values. If that takes the disk, some that are likely to be wanted next are read with them. */
    List<byte[]> values(List<Payload> values, Supplier<List<Payload>> ahead) {
        long resultBytes = 0;
        for (int i = 0; i < values.size(); i++) {
            resultBytes = addToResult(resultBytes, values.get(i));
        }
        List<byte[]> read = new ArrayList<>(values.size());
        for (int i = 0; i < values.size(); i++) {
            byte[] inline = values.get(i).inlineBytes();
            read.add(inline != null ? inline : assemble(values, i, ahead));
        }
        return read;
    }

    /** Returns the items of a chunk, valid until it is next edited. */
    List<Item> items(Chunk chunk) {
        Chunk.Stored stored = chunk.stored();
        if (stored == null) {
            return chunk.resident();
        }
        List<Item> items = decoded.get(stored.blob());
        if (items == null) {
            items = Item.readAll(blobOf(stored));
            decoded.put(stored.blob(), items);
            if (decoded.size() > MAX_DECODED_CHUNKS) {
                decoded.remove(decoded.keySet().iterator().next());
            }
        }
        return items.subList(stored.from(), stored.to());
    }

    /** Whether {@link #items} would return at once. */
    boolean hasDecoded(Chunk.Stored stored) {
        return decoded.containsKey(stored.blob());
    }

    /** Notes that the next run of the command at hand would get further than this one has. */
    void noteAdvance() {
        advanced = true;
    }

    boolean hasAdvanced() {
        return advanced;
    }

    /** Whether the command at hand has been stopped, to be run again. */
    boolean hasStopped() {
        return stopped;
    }

    /** Stops the command at hand until the others have had a turn, if it can be run again. */
    void yieldIfItMay() {
        if (mayWait) {
            throw stop(then -> Task.of(scheduler, task -> then.run()).postpone());
        }
    }

    private NotLoaded stop(Consumer<Runnable> loader) {
        stopped = true;
        return new NotLoaded(loader);
    }

    private Blob blobOf(Chunk.Stored stored) {
        Blob blob = fetcher.peek(stored.blob());
        return blob != null ? blob : miss(List.of(stored.blob()).iterator(), trail);
    }

    /** Lets go of the items of a chunk that its reader has left. */
    void forget(BlobRef chunk) {
        decoded.remove(chunk);
    }

    /** Brings a stored chunk and its values into memory, with nobody waiting for that. */
    void readAhead(BlobRef chunk, Trail trail) {
        Runnable readValues = () -> {
            Blob blob = fetcher.peek(chunk);
            if (blob != null && !seemsLoaded(blob)) {
                fetchAny(blob.links(), trail, () -> {});
            }
        };
        if (!fetchAny(List.of(chunk), trail, readValues)) {
            readValues.run();
        }
    }

    /** A chunk's values are loaded together, so its first and last tell. */
    private boolean seemsLoaded(Blob chunk) {
        int count = chunk.linkCount();
        return count == 0 || (fetcher.peek(chunk.link(0)) != null && fetcher.peek(chunk.link(count - 1)) != null);
    }

    /** Starts to load those of some blobs that are not in memory, and returns whether there are any. */
    boolean fetchAny(List<BlobRef> refs, @Nullable Trail trail, Runnable then) {
        for (int i = 0; i < refs.size(); i++) {
            if (fetcher.peek(refs.get(i)) == null) {
                fetcher.fetch(refs.listIterator(i), trail, then);
                return true;
            }
        }
        return false;
    }

    private byte[] assemble(List<Payload> values, int index, Supplier<List<Payload>> ahead) {
        List<BlobRef> parts = values.get(index).parts();
        byte[] whole = new byte[values.get(index).sizeBytes()];
        for (int i = 0, filled = 0; i < parts.size(); i++) {
            Blob blob = fetcher.peek(parts.get(i));
            if (blob == null) {
                Stream<BlobRef> later = Stream.concat(
                                values.subList(index + 1, values.size()).stream(), ahead.get().stream())
                        .flatMap(value -> value.parts().stream());
                blob = miss(
                        Stream.concat(parts.subList(i, parts.size()).stream(), later)
                                .iterator(),
                        trail);
            }
            ByteBuffer part = blobs.bodyOf(blob);
            part.get(part.position(), whole, filled, part.remaining());
            filled += part.remaining();
        }
        return whole;
    }

    /** Gets the first of some blobs, which is not in memory, and as many of the rest as one read takes. */
    @SuppressWarnings("UnusedException") // The store has reported it, and its message is passed on.
    Blob miss(Iterator<BlobRef> refs, @Nullable Trail ofReader) {
        if (mayWait) {
            throw stop(then -> fetcher.fetch(refs, ofReader, then));
        }
        if (fetcher.blockingBytes() > blockingLimit) {
            throw KeyspaceException.tooLarge("a command may read at most " + MAX_BLOCKING_BYTES
                    + " bytes from the disk; ask for less at a time");
        }
        try {
            return fetcher.readNow(refs, ofReader);
        } catch (IOException e) {
            throw new KeyspaceException(KeyspaceException.Kind.UNREADABLE, String.valueOf(e.getMessage()));
        }
    }
}
