package dev.braidmq.cluster.raft;

/** An entry's term and index. Of two logs, the one whose last entry has the greater id is the more up to date. */
public record EntryId(long term, long index) implements Comparable<EntryId> {
    @Override
    public int compareTo(EntryId other) {
        return term != other.term ? Long.compare(term, other.term) : Long.compare(index, other.index);
    }
}
