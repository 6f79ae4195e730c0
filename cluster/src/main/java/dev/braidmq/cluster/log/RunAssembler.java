package dev.braidmq.cluster.log;

import dev.braidmq.cluster.raft.CommittedEntry;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Voter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the log in Ratis's entries, by a rule that every node applies alike: a run counts if it was appended in the
 * term of its engine, follows the last run that counted, and is whole. All else is from an engine that has been
 * deposed, which told nobody that it was safe.
 */
public final class RunAssembler {
    /** A run that counts. */
    public record Assembled(BatchRun run, ByteBuffer batches) {}

    private final long clusterId;
    private EntryId entryId;
    private long address;
    private int checksum;
    private List<Voter> voters;
    private @Nullable BatchRun partial;
    private @Nullable ByteBuffer gathered;
    private int gatheredBytes;

    public RunAssembler(SnapshotPoint from) {
        this.clusterId = from.clusterId();
        this.entryId = from.entryId();
        this.address = from.address();
        this.checksum = from.checksum();
        this.voters = from.voters();
    }

    public long index() {
        return entryId.index();
    }

    public long term() {
        return entryId.term();
    }

    public long address() {
        return address;
    }

    public int checksum() {
        return checksum;
    }

    /** Returns null within a run or within a change of members, where no node could start. */
    public @Nullable SnapshotPoint snapshotPoint() {
        return partial != null || voters.isEmpty()
                ? null
                : new SnapshotPoint(clusterId, entryId, address, checksum, voters);
    }

    /**
     * Takes the next entry, and returns the run that it completes, if any.
     *
     * @param wantsBytes false on a leader, which has them
     */
    public @Nullable Assembled add(CommittedEntry entry, boolean wantsBytes) {
        if (entry.entryId().term() != entryId.term()) {
            dropPartial();
        }
        entryId = entry.entryId();
        voters = Objects.requireNonNullElse(entry.voters(), voters);
        ByteBuffer data = entry.data();
        if (data == null) {
            return null;
        }
        BatchRun run = BatchRun.of(data);
        int offset = BatchRun.offsetOf(data);
        if (run.term() != entryId.term()
                || run.fromAddress() != address
                || run.fromChecksum() != checksum
                || (offset > 0 && (!run.equals(partial) || offset != gatheredBytes))) {
            return null;
        }
        ByteBuffer bytes = BatchRun.bytesOf(data);
        gatheredBytes = offset + bytes.remaining();
        if (wantsBytes && bytes.remaining() < run.sizeBytes()) {
            gathered = offset == 0 ? ByteBuffer.allocate(run.sizeBytes()) : Objects.requireNonNull(gathered);
            bytes = gathered.put(offset, bytes, 0, bytes.remaining());
        }
        if (gatheredBytes < run.sizeBytes()) {
            partial = run;
            return null;
        }
        dropPartial();
        address = run.toAddress();
        checksum = run.toChecksum();
        return new Assembled(run, bytes);
    }

    private void dropPartial() {
        partial = null;
        gathered = null;
    }
}
