package dev.braidmq.cluster.raft;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.jspecify.annotations.Nullable;

/**
 * An entry that a majority has.
 *
 * @param data what a leader proposed, or null for an entry that changes the members
 * @param voters the members from here on, or null if they stay as they were; empty while a change is under way
 */
public record CommittedEntry(
        EntryId entryId,
        @Nullable ByteBuffer data,
        @Nullable List<Voter> voters) {
    static CommittedEntry of(LogEntryProto entry) {
        EntryId entryId = new EntryId(entry.getTerm(), entry.getIndex());
        if (entry.hasStateMachineLogEntry()) {
            return new CommittedEntry(
                    entryId, entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer(), null);
        }
        if (!entry.hasConfigurationEntry()) {
            return new CommittedEntry(entryId, null, null);
        }
        RaftConfigurationProto members = entry.getConfigurationEntry();
        List<Voter> voters = members.getPeersList().stream()
                .map(peer -> new Voter(peer.getId().toStringUtf8(), peer.getAddress()))
                .toList();
        return new CommittedEntry(entryId, null, members.getOldPeersCount() > 0 ? List.of() : voters);
    }
}
