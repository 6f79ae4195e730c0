package dev.braidmq.cluster.raft;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;

/** Ratis renames the file with its term and vote into place, but leaves the folder unsynced, so it could vote twice. */
record VoteSync(Path folder, RaftContext node) {
    void sync() throws IOException {
        try {
            new LogFolder(folder).sync();
        } catch (ClosedChannelException interrupted) {
            throw interrupted;
        } catch (IOException e) {
            node.logFailed(e);
            throw e;
        }
    }
}
