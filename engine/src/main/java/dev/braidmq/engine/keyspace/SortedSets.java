package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import dev.braidmq.engine.keyspace.state.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Operations on sorted sets. Ranks count from 0 at the lowest score. */
public final class SortedSets extends MemberOperations {
    SortedSets(KeyAccess keys) {
        super(keys, SortedSetValue.class);
    }

    public @Nullable Scored find(Bytes key, Bytes member) {
        return valueIn(keys.toRead(key, SortedSetValue.class), member);
    }

    /** Returns -1 if the member is not there. */
    public int rank(Bytes key, Bytes member) {
        Scored scored = find(key, member);
        return scored == null ? -1 : countBefore(key, scored);
    }

    /** Counts the members whose scores are below one, or also equal to it. */
    public int countBelow(Bytes key, double score, boolean withEqual) {
        return withEqual && score == Double.POSITIVE_INFINITY
                ? size(key)
                : countBefore(key, new Scored(Bytes.EMPTY, withEqual ? Math.nextUp(score) : score));
    }

    /** Counts the members that pass a test, all of which must come before those that fail it. */
    public int countLeading(Bytes key, Predicate<Scored> test) {
        SortedSetValue set = keys.toRead(key, SortedSetValue.class);
        return set == null ? 0 : KeyspaceException.reading(() -> set.byScore().countLeading(test));
    }

    /** Returns the members from one rank up to another, as far as there are any. */
    public List<Scored> range(Bytes key, int from, int to) {
        SortedSetValue set = keys.toRead(key, SortedSetValue.class);
        if (set == null || from >= Math.min(to, set.table().size())) {
            return List.of();
        }
        List<Scored> range = new ArrayList<>();
        long[] costBytes = {0};
        return KeyspaceException.reading(() -> {
            set.byScore().visit(Math.max(0, from), to, scored -> {
                costBytes[0] += Members.MEMBER_BYTES + scored.member().length();
                keys.room.requireToHold(costBytes[0]);
                range.add(scored);
            });
            return range;
        });
    }

    /** Sets a score that is not NaN, and returns what the member was before. */
    public @Nullable Scored put(Bytes key, Bytes member, double score) {
        KeyAccess.requireName(member, Keys.MAX_MEMBER_BYTES, "member");
        Edit edit = new MemberEdits.ScoresSet(List.of(MemberEdits.ScoresSet.slotOf(member, score)));
        Scored old = valueIn(keys.open(key, KeyType.ZSET, SortedSetValue.class), member);
        if (old == null || old.score() != score) {
            keys.edit(key, edit);
        }
        return old;
    }

    private int countBefore(Bytes key, Scored scored) {
        SortedSetValue set = keys.toRead(key, SortedSetValue.class);
        return set == null ? 0 : KeyspaceException.reading(() -> set.byScore().countBefore(scored));
    }
}
