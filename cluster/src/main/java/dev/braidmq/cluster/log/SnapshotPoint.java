package dev.braidmq.cluster.log;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.log.LogPosition;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A point between Ratis's entries, with all that is needed to go on from there: where the log then ended, and who the
 * members were. Together with a data folder whose log reaches that far, it is a snapshot.
 *
 * <pre>
 * fields: cluster id, term, index, address, checksum of the last batch, count of voters, each an id and an address
 * u32     CRC32C of the fields
 * </pre>
 */
public record SnapshotPoint(long clusterId, EntryId entryId, long address, int checksum, List<Voter> voters) {
    /** A cluster begins as if its first leader had committed the list of members. */
    public static SnapshotPoint founding(long clusterId, LogPosition end, List<Voter> voters) {
        return new SnapshotPoint(clusterId, new EntryId(1, 0), end.address(), end.previousCrc(), voters);
    }

    /** Reads one. Bytes that are not as written give IllegalArgumentException. */
    public static SnapshotPoint decode(byte[] bytes) {
        int end = bytes.length - Integer.BYTES;
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (end < 0 || buffer.getInt(end) != FileHeader.checksum(buffer.slice(0, end))) {
            throw new IllegalArgumentException("it fails its checksum");
        }
        FieldReader in = new FieldReader(buffer, 0, end);
        return new SnapshotPoint(
                in.number(),
                new EntryId(in.number(), in.number()),
                in.number(),
                (int) in.number(),
                in.list(voter -> new Voter(WireFields.read(voter), WireFields.read(voter))));
    }

    public byte[] encode() {
        FieldWriter out =
                new FieldWriter().number(clusterId).number(entryId.term()).number(entryId.index());
        out.number(address).number(Integer.toUnsignedLong(checksum)).number(voters.size());
        voters.forEach(voter -> WireFields.write(WireFields.write(out, voter.id()), voter.address()));
        return ByteBuffer.allocate(out.sizeBytes() + Integer.BYTES)
                .put(out.written())
                .putInt(FileHeader.checksum(out.written()))
                .array();
    }

    public long index() {
        return entryId.index();
    }
}
