package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A hash, a set or a sorted set: names in memory, each with a value of some kind. */
@Durable
public abstract sealed class Members<V> extends KeyValue {
    private static final int OVERHEAD_BYTES = 96;
    private static final int MEMBER_BYTES = 120;

    /** About how large a record of many members may be. */
    private static final int SLICE_BYTES = 256 << 10;

    final ScanTable<V> table = new ScanTable<>();

    private long largestBytes = MEMBER_BYTES;

    private Members(Keyspace keyspace) {
        super(keyspace);
        charge(OVERHEAD_BYTES);
    }

    public ScanTable<V> table() {
        return table;
    }

    @Override
    public long loggedBytes() {
        return 0;
    }

    abstract long costOf(V value);

    /** Returns the edit that adds some members. */
    abstract Edit adding(List<ScanTable.Slot<V>> slots);

    @Applies
    @Nullable
    V put(Bytes name, V value) {
        V old = table.put(name, value);
        largestBytes = Math.max(largestBytes, costOf(name, value));
        charge(costOf(name, value) - (old == null ? 0 : costOf(name, old)));
        return old;
    }

    @Applies
    @Nullable
    V remove(Bytes name) {
        V old = table.remove(name);
        charge(old == null ? 0 : -costOf(name, old));
        return old;
    }

    @Override
    public final void rebuild(Consumer<Edit> edits) {
        super.rebuild(edits);
        List<ScanTable.Slot<V>> all = table.all();
        int step = (int) Math.max(1, SLICE_BYTES / largestBytes);
        for (int from = 0; from < all.size(); from += step) {
            edits.accept(adding(all.subList(from, Math.min(all.size(), from + step))));
        }
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        Invariants.require(table.size() > 0, "a key goes with its last member", subject);
    }

    private long costOf(Bytes name, V value) {
        return MEMBER_BYTES + name.length() + costOf(value);
    }

    @Durable
    public static final class OfHash extends Members<Payload> {
        private long loggedBytes;

        OfHash(Keyspace keyspace) {
            super(keyspace);
        }

        @Override
        public long loggedBytes() {
            return loggedBytes;
        }

        @Applies
        @Override
        @Nullable
        Payload put(Bytes name, Payload value) {
            Payload old = super.put(name, value);
            addLogged(value.loggedBytes() - (old == null ? 0L : old.loggedBytes()));
            return old;
        }

        @Applies
        @Override
        @Nullable
        Payload remove(Bytes name) {
            Payload old = super.remove(name);
            addLogged(old == null ? 0 : -old.loggedBytes());
            return old;
        }

        @Applies
        private void addLogged(long bytes) {
            loggedBytes += bytes;
            countLogged(bytes);
        }

        @Override
        public KeyType type() {
            return KeyType.HASH;
        }

        @Override
        long costOf(Payload value) {
            return value.costBytes();
        }

        @Override
        Edit adding(List<ScanTable.Slot<Payload>> slots) {
            return new MemberEdits.FieldsSet(slots);
        }
    }

    @Durable
    public static final class OfSet extends Members<Boolean> {
        OfSet(Keyspace keyspace) {
            super(keyspace);
        }

        @Override
        public KeyType type() {
            return KeyType.SET;
        }

        @Override
        long costOf(Boolean value) {
            return 0;
        }

        @Override
        Edit adding(List<ScanTable.Slot<Boolean>> slots) {
            return new MemberEdits.MembersAdded(slots);
        }
    }

    @Durable
    public static final class OfSortedSet extends Members<Scored> {
        private static final int SCORE_BYTES = 32;

        final ScoreIndex byScore = new ScoreIndex();

        OfSortedSet(Keyspace keyspace) {
            super(keyspace);
        }

        public ScoreIndex byScore() {
            return byScore;
        }

        @Override
        public KeyType type() {
            return KeyType.ZSET;
        }

        @Override
        long costOf(Scored value) {
            return SCORE_BYTES;
        }

        @Override
        Edit adding(List<ScanTable.Slot<Scored>> slots) {
            return new MemberEdits.ScoresSet(slots);
        }

        @Override
        void checkInvariants(Supplier<String> subject) {
            super.checkInvariants(subject);
            List<Scored> sorted = table.all().stream()
                    .map(ScanTable.Slot::value)
                    .sorted((a, b) -> a.isBefore(b) ? -1 : b.isBefore(a) ? 1 : 0)
                    .toList();
            Invariants.require(
                    byScore.range(0, Integer.MAX_VALUE).equals(sorted),
                    "the index has every member in the order of their scores",
                    subject);
        }

        /** A member that is there keeps its bytes, so that they are in memory once. */
        @Applies
        @Override
        @Nullable
        Scored put(Bytes name, Scored value) {
            Scored old = table.get(name);
            Scored scored = old == null ? value : new Scored(old.member(), value.score());
            if (old != null) {
                byScore.remove(old);
            }
            byScore.add(scored);
            return super.put(name, scored);
        }

        @Applies
        @Override
        @Nullable
        Scored remove(Bytes name) {
            Scored old = super.remove(name);
            if (old != null) {
                byScore.remove(old);
            }
            return old;
        }
    }
}
