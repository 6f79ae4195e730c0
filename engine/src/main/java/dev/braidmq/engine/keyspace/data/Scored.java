package dev.braidmq.engine.keyspace.data;

/** A member of a sorted set. They are ordered by score, which is never NaN, and then by their bytes. */
public record Scored(Bytes member, double score) {
    public boolean isBefore(Scored other) {
        return score < other.score || (score == other.score && member.compareTo(other.member) < 0);
    }
}
