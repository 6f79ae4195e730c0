package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Ranking;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.Survey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The order of a sorted set that is in the paged map. A key is a score in eight bytes that sort as it does, and a member.
 *
 * <p>Branches hold as much of a key as tells it from its neighbour, so a key has only the head of a long member, and its value
 * the tail. A label after the head then orders those whose scores and heads are the same.
 */
@Durable
public final class PagedScores implements Ranking {
    private static final int HEAD_BYTES = 16 << 10;

    private final KeyPages pages;
    private final Prefix prefix;

    public PagedScores(KeyPages pages, Extent extent) {
        this.pages = pages;
        this.prefix = extent.byScore();
    }

    /** The score -0 sorts as 0 does, so only the entry's value tells them apart. */
    @Applies
    public void add(Scored scored) {
        boolean isMinusZero = Double.compare(scored.score(), -0.0) == 0;
        byte[] member = scored.member().array();
        byte[] value = Bytes.EMPTY.array();
        if (isMinusZero || member.length > HEAD_BYTES) {
            value = member.length > HEAD_BYTES
                    ? Arrays.copyOfRange(member, HEAD_BYTES - 1, member.length)
                    : new byte[1];
            value[0] = (byte) (isMinusZero ? 1 : 0);
        }
        pages.map().put(keyOf(scored), value);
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

    /** Whether a member's entry is in a damaged page or, if only its score is known, whether any with that score is. */
    public boolean mayBeDamaged(Scored scored, boolean isNamed, Survey survey) {
        byte[] key = keyOf(scored);
        return isNamed
                ? survey.isDamaged(key)
                : !survey.pagesIn(key, Objects.requireNonNull(PagedMap.after(key)))
                        .isEmpty();
    }

    /** Returns the first member with a score that can be read and passes a test. */
    public @Nullable Bytes findReadable(double score, Predicate<Bytes> test) {
        byte[] from = keyOf(new Scored(Bytes.EMPTY, score));
        List<Bytes> found = new ArrayList<>();
        pages.visitReadable(from, Objects.requireNonNull(PagedMap.after(from)), entry -> {
            Bytes member = scoredAt(entry).member();
            if (test.test(member)) {
                found.add(member);
            }
            return found.isEmpty();
        });
        return found.isEmpty() ? null : found.get(0);
    }

    /** Returns the key that a member has, or would get. */
    private byte[] keyOf(Scored scored) {
        long bits = Double.doubleToLongBits(scored.score() + 0.0);
        byte[] member = scored.member().array();
        int headBytes = Math.min(HEAD_BYTES, member.length);
        byte[] start = ByteBuffer.allocate(prefix.from().length + Long.BYTES + headBytes)
                .put(prefix.from())
                .putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE)
                .put(member, 0, headBytes)
                .array();
        return member.length == headBytes ? start : labelled(start, member);
    }

    /** Searches by their tails among the long members whose keys have the same start. */
    private byte[] labelled(byte[] start, byte[] member) {
        PagedMap map = pages.map();
        byte[] end = Objects.requireNonNull(PagedMap.after(start));
        byte[] below = start;
        byte[] above = null;
        for (long low = map.rank(Arrays.copyOf(start, start.length + 1)), high = map.rank(end); low < high; ) {
            long middle = (low + high) >>> 1;
            PagedCursor cursor = map.ascendingFromRank(middle, end);
            if (!cursor.next()) {
                throw new IllegalStateException("the paged map has fewer entries than it has counted");
            }
            byte[] value = cursor.value();
            int order = Arrays.compareUnsigned(value, 1, value.length, member, HEAD_BYTES, member.length);
            if (order == 0) {
                return cursor.key();
            } else if (order < 0) {
                below = cursor.key();
                low = middle + 1;
            } else {
                above = cursor.key();
                high = middle;
            }
        }
        return between(start.length, below, above);
    }

    /** Returns a key between two that agree in so many bytes. No label ends in 0, so there always is one. */
    private static byte[] between(int sharedBytes, byte[] below, byte @Nullable [] above) {
        byte[] bound = above;
        for (int at = sharedBytes; ; at++) {
            int least = at < below.length ? Byte.toUnsignedInt(below[at]) : 0;
            int most = bound != null ? Byte.toUnsignedInt(bound[at]) : 256;
            if (most - least > 1) {
                byte[] key = Arrays.copyOf(below, at + 1);
                key[at] = (byte) ((least + most) / 2);
                return key;
            }
            bound = least == most ? bound : null;
        }
    }

    private Scored scoredAt(PagedCursor cursor) {
        return scoredOf(cursor.key(), cursor.value());
    }

    public Scored scoredOf(byte[] key, byte[] value) {
        int at = prefix.from().length + Long.BYTES;
        long sortable = ByteBuffer.wrap(key).getLong(at - Long.BYTES);
        byte[] member = Arrays.copyOfRange(key, at, value.length > 1 ? at + HEAD_BYTES + value.length - 1 : key.length);
        if (value.length > 1) {
            System.arraycopy(value, 1, member, HEAD_BYTES, value.length - 1);
        }
        return new Scored(
                Bytes.of(member),
                value.length > 0 && value[0] == 1
                        ? -0.0
                        : Double.longBitsToDouble(sortable < 0 ? sortable ^ Long.MIN_VALUE : ~sortable));
    }
}
