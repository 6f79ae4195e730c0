package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Ranking;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.PagedScores;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A sorted set, which also keeps its members in the order of their scores. */
@Durable
public final class SortedSetValue extends Members<Scored> {
    private static final int SCORE_BYTES = 32;

    /** Empty once it is paged. */
    private ScoreIndex resident = new ScoreIndex();

    private @Nullable PagedScores paged;

    SortedSetValue(KeyPages pages) {
        super(pages);
    }

    public Ranking byScore() {
        return paged != null ? paged : resident;
    }

    @Override
    public KeyType type() {
        return KeyType.ZSET;
    }

    @Override
    long costOf(Scored value) {
        return SCORE_BYTES;
    }

    /** The bytes are reversed, as the low ones of a whole number are 0. */
    @Override
    void write(Scored value, FieldWriter out) {
        out.number(Long.reverseBytes(Double.doubleToLongBits(value.score())));
    }

    @Override
    Scored read(Bytes name, FieldReader in) {
        return new Scored(name, Double.longBitsToDouble(Long.reverseBytes(in.number())));
    }

    @Override
    Edit adding(List<ScanTable.Slot<Scored>> slots) {
        return new MemberEdits.ScoresSet(slots);
    }

    @Override
    boolean isWhole() {
        return super.isWhole() && (paged == null || paged.size() == table().size());
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        int[] rank = {0};
        byScore()
                .visit(
                        0,
                        Integer.MAX_VALUE,
                        scored -> Invariants.require(
                                scored.equals(table().get(scored.member()))
                                        && byScore().countBefore(scored) == rank[0]++,
                                "the index has the members in the order of their scores",
                                subject));
        Invariants.require(rank[0] == table().size(), "the index has every member", subject);
    }

    @Override
    @Nullable
    Scored prepare(Bytes name, @Nullable Scored value) {
        Scored old = super.prepare(name, value);
        if (paged != null && old != null) {
            paged.contains(old);
        }
        if (paged != null && value != null) {
            paged.contains(value);
        }
        return old;
    }

    /** A member that is in memory keeps its bytes, so that they are there once. */
    @Applies
    @Override
    @Nullable
    Scored put(Bytes name, Scored value) {
        Scored known = paged == null ? table().get(name) : null;
        Scored scored = known == null ? value : new Scored(known.member(), value.score());
        Scored old = super.put(name, scored);
        if (paged == null) {
            unrank(old);
            rank(scored);
        } else {
            // It removes last, since a page that is emptied hands its range to a neighbour, which may be damaged.
            rank(scored);
            unrank(old != null && old.score() != scored.score() ? old : null);
        }
        return old;
    }

    @Applies
    @Override
    @Nullable
    Scored remove(Bytes name) {
        Scored old = super.remove(name);
        unrank(old);
        return old;
    }

    @Applies
    @Override
    void paged(Extent in, List<ScanTable.Slot<Scored>> moved) {
        paged = new PagedScores(pages, in);
        resident = new ScoreIndex();
        moved.forEach(slot -> rank(slot.value()));
    }

    @Applies
    @Override
    void mendIndex(Scored value) {
        if (paged != null && !paged.contains(value)) {
            paged.add(value);
        }
    }

    @Applies
    @Override
    void dropStrays() {
        byScore()
                .visit(
                        0,
                        Integer.MAX_VALUE,
                        scored -> unrank(scored.equals(table().get(scored.member())) ? null : scored));
    }

    @Applies
    private void rank(Scored scored) {
        if (paged != null) {
            paged.add(scored);
        } else {
            resident.add(scored);
        }
    }

    @Applies
    private void unrank(@Nullable Scored scored) {
        if (scored != null && paged != null) {
            paged.remove(scored);
        } else if (scored != null) {
            resident.remove(scored);
        }
    }
}
