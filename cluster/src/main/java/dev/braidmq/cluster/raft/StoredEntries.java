package dev.braidmq.cluster.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.util.SizeInBytes;

/** Reads the log of a stopped Ratis, which does not say how much of it has committed. */
public final class StoredEntries {
    /** Takes entries in order. */
    public interface Reader {
        void accept(CommittedEntry entry) throws IOException;
    }

    private StoredEntries() {}

    /** Reads all entries after an index. A torn write ends the log, and a gap within it is an error. */
    public static void readAfter(Path folder, long index, Reader reader) throws IOException {
        long next = index + 1;
        for (Path segment : new LogFolder(Raft.currentOf(folder)).segments()) {
            for (CommittedEntry entry : entriesOf(segment)) {
                if (entry.entryId().index() > next) {
                    throw new IOException("Ratis's log lacks entry " + next + ", before " + segment);
                } else if (entry.entryId().index() == next) {
                    reader.accept(entry);
                    next++;
                }
            }
        }
    }

    private static List<CommittedEntry> entriesOf(Path segment) throws IOException {
        List<CommittedEntry> entries = new ArrayList<>();
        LogSegment.readSegmentFile(
                segment.toFile(),
                Objects.requireNonNull(LogSegmentPath.matchLogSegment(segment)).getStartEnd(),
                SizeInBytes.valueOf(RatisSettings.APPEND_BYTES),
                CorruptionPolicy.WARN_AND_RETURN,
                null,
                entry -> entries.add(CommittedEntry.of(entry)));
        return entries;
    }
}
