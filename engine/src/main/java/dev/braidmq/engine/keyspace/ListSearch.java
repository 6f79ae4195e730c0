package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Digests;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a search for a value in a list. It reads only the stored chunks that their filters cannot rule out, and only the
 * values whose size and hash match.
 *
 * <p>The first search of a long list makes those filters, a few in each turn. It then stops and is run again, so its result
 * still comes from a single run.
 */
final class ListSearch {
    private static final int FILTERS_PER_TURN = 16;

    /** Once it has had to look into more stored chunks, running it again would cost more than going on. */
    private static final int MAX_OPENED_TO_RERUN = 16;

    interface Matches {
        /** Hears of a match, and returns whether to look for more. */
        boolean at(Chunk chunk, int position);
    }

    private final PayloadReader reader;
    private final ChunkFilters filters;
    private final long uptimeMillis;
    private final ChunkedList list;
    private final byte[] value;
    private final long digest;
    private final Side side;
    private int filterCount;
    private int openedCount;

    ListSearch(KeyspaceManager manager, ChunkedList list, byte[] value, Side side) {
        this.reader = manager.reader;
        this.filters = manager.filters;
        this.uptimeMillis = manager.uptimeMillis();
        this.list = list;
        this.value = value;
        this.digest = Digests.of(value);
        this.side = side;
    }

    /** Looks at up to so many items from its side. */
    void run(long maxLooks, Matches matches) {
        long looks = 0;
        for (int step = 0; step < list.chunkCount() && looks < maxLooks; step++) {
            Chunk chunk = chunkAt(step);
            if (mayHold(chunk.stored(), step) && !searchIn(chunk, maxLooks - looks, matches)) {
                return;
            }
            looks += chunk.count();
        }
    }

    /** Returns whether to go on. */
    private boolean searchIn(Chunk chunk, long maxLooks, Matches matches) {
        openedCount += chunk.stored() == null ? 0 : 1;
        List<Item> items = reader.items(chunk);
        for (int i = 0; i < items.size() && i < maxLooks; i++) {
            int at = side == Side.LEFT ? i : items.size() - 1 - i;
            if (isWanted(items.get(at).value()) && !matches.at(chunk, at)) {
                return false;
            }
        }
        return true;
    }

    private boolean isWanted(Payload candidate) {
        byte[] inline = candidate.inlineBytes();
        return inline != null
                ? Arrays.equals(inline, value)
                : Digests.mayBe(candidate.digest(), digest) && Arrays.equals(reader.value(candidate), value);
    }

    private boolean mayHold(Chunk.@Nullable Stored stored, int step) {
        if (stored == null) {
            return true;
        }
        ChunkFilters.Filter filter = filters.find(stored.blob(), uptimeMillis);
        if (filter != null && !filter.mayHold(digest)) {
            return false;
        }
        return reader.hasDecoded(stored) || hasMatchingDigest(stored.blob(), step, filter != null);
    }

    private boolean hasMatchingDigest(BlobRef chunk, int step, boolean hasFilter) {
        boolean isCheapToRerun = openedCount <= MAX_OPENED_TO_RERUN;
        if (filterCount >= FILTERS_PER_TURN && isCheapToRerun) {
            reader.yieldIfItMay();
        }
        Blob blob = reader.fetcher.peek(chunk);
        long[] digests = Digests.ofItems(blob != null ? blob : load(step, hasFilter));
        if (!hasFilter && filters.add(chunk, digests, uptimeMillis) && isCheapToRerun) {
            filterCount++;
            reader.noteAdvance();
        }
        for (long each : digests) {
            if (Digests.mayBe(each, digest)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Reads a chunk, and those after it that are wanted for the same reason, as far again as the search has come. The few that
     * pass their filters stay cached for the next run. The rest are read once, and would only fill the cache with garbage.
     */
    private Blob load(int step, boolean haveFilters) {
        Iterator<BlobRef> chunks = IntStream.range(step, Math.min(list.chunkCount(), 2 * step + 1))
                .mapToObj(later -> chunkAt(later).stored())
                .filter(Objects::nonNull)
                .map(Chunk.Stored::blob)
                .filter(blob -> {
                    ChunkFilters.Filter filter = filters.find(blob, uptimeMillis);
                    return filter == null ? !haveFilters : haveFilters && filter.mayHold(digest);
                })
                .iterator();
        return reader.miss(chunks, haveFilters ? null : reader.readAheadOf(list).searchTrail);
    }

    private Chunk chunkAt(int step) {
        return list.chunk(side == Side.LEFT ? step : list.chunkCount() - 1 - step);
    }
}
