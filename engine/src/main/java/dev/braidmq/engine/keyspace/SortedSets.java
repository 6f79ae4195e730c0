package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Operations on sorted sets. Ranks count from 0 at the lowest score. */
public final class SortedSets extends MemberOperations {
    SortedSets(KeyAccess keys) {
        super(keys, Members.OfSortedSet.class);
    }

    public @Nullable Scored find(Bytes key, Bytes member) {
        Members.OfSortedSet set = keys.toRead(key, Members.OfSortedSet.class);
        return set == null ? null : set.table().get(member);
    }

    /** Returns -1 if the member is not there. */
    public int rank(Bytes key, Bytes member) {
        Scored scored = find(key, member);
        return scored == null ? -1 : countLeading(key, other -> other.isBefore(scored));
    }

    /** Counts the members that pass a test, all of which must come before those that fail it. */
    public int countLeading(Bytes key, Predicate<Scored> test) {
        Members.OfSortedSet set = keys.toRead(key, Members.OfSortedSet.class);
        return set == null ? 0 : set.byScore().countLeading(test);
    }

    /** Returns the members from one rank up to another, as far as there are any. */
    public List<Scored> range(Bytes key, int from, int to) {
        Members.OfSortedSet set = keys.toRead(key, Members.OfSortedSet.class);
        return set == null || from >= to ? List.of() : set.byScore().range(Math.max(0, from), to);
    }

    /** Sets a score that is not NaN, and returns what the member was before. */
    public @Nullable Scored put(Bytes key, Bytes member, double score) {
        KeyAccess.requireName(member, Keys.MAX_MEMBER_BYTES, "member");
        Edit edit = new MemberEdits.ScoresSet(List.of(MemberEdits.ScoresSet.slotOf(member, score)));
        Scored old =
                keys.open(key, KeyType.ZSET, Members.OfSortedSet.class).table().get(member);
        if (old == null || old.score() != score) {
            keys.edit(key, edit);
        }
        return old;
    }
}
