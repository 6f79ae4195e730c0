package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Ranking;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedCursor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The order of a sorted set that is in the paged map. A key is a score in eight bytes that sort as it does, and a member. */
@Durable
public final class PagedScores implements Ranking {
    private final KeyPages pages;
    private final Prefix prefix;

    public PagedScores(KeyPages pages, Extent extent) {
        this.pages = pages;
        this.prefix = extent.prefix().then(3);
    }

    /** The score -0 sorts as 0 does, so only the entry's value tells them apart. */
    @Applies
    public void add(Scored scored) {
        pages.map()
                .put(keyOf(scored), Double.compare(scored.score(), -0.0) == 0 ? new byte[] {1} : Bytes.EMPTY.array());
    }

    @Applies
    public void remove(Scored scored) {
        pages.map().remove(keyOf(scored));
    }

    public boolean contains(Scored scored) {
        return pages.map().get(keyOf(scored)) != null;
    }

    public int size() {
        return (int) pages.count(prefix);
    }

    @Override
    public int countLeading(Predicate<Scored> test) {
        int low = 0;
        for (int high = size(); low < high; ) {
            int middle = (low + high) >>> 1;
            PagedCursor cursor = pages.fromRank(prefix, middle);
            if (cursor.next() && test.test(scoredAt(cursor))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    @Override
    public int countBefore(Scored scored) {
        return (int) pages.map().count(prefix.from(), keyOf(scored));
    }

    @Override
    public void visit(int from, int to, Consumer<Scored> visitor) {
        PagedCursor cursor = from == 0 ? pages.ascending(prefix) : pages.fromRank(prefix, from);
        for (int rank = from; rank < to && cursor.next(); rank++) {
            visitor.accept(scoredAt(cursor));
        }
    }

    private byte[] keyOf(Scored scored) {
        long bits = Double.doubleToLongBits(scored.score() + 0.0);
        return ByteBuffer.allocate(
                        prefix.from().length + Long.BYTES + scored.member().length())
                .put(prefix.from())
                .putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE)
                .put(scored.member().array())
                .array();
    }

    private Scored scoredAt(PagedCursor cursor) {
        byte[] key = cursor.key();
        int at = prefix.from().length;
        long sortable = ByteBuffer.wrap(key).getLong(at);
        return new Scored(
                Bytes.of(Arrays.copyOfRange(key, at + Long.BYTES, key.length)),
                cursor.value().length > 0
                        ? -0.0
                        : Double.longBitsToDouble(sortable < 0 ? sortable ^ Long.MIN_VALUE : ~sortable));
    }
}
