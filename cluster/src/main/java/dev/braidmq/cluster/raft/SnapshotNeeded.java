package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** The leader of a term says that it can no longer send the entry that a follower needs next. */
public record SnapshotNeeded(long term, long missingIndex) {
    public static SnapshotNeeded decode(byte[] bytes) {
        FieldReader in = WireFields.readerOf(bytes);
        return new SnapshotNeeded(in.number(), in.number());
    }

    byte[] encode() {
        return WireFields.bytesOf(new FieldWriter().number(term).number(missingIndex));
    }

    /** The call may come late, when another leads or has sent the entry. */
    public boolean holdsFor(Raft follower) {
        return term >= follower.term() && follower.commitIndex() < missingIndex;
    }
}
