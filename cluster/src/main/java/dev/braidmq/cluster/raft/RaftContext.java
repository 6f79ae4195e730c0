package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.RpcClient;
import io.netty.util.concurrent.Ticker;

/** What Ratis needs of the node that it runs in. Any of its threads may call it. */
public interface RaftContext {
    /** Returns a new way to call a member. */
    RpcClient clientOf(Voter voter);

    /** The commit index or the leader may have changed. */
    void wake();

    Ticker clock();

    /** Whether the disk has room for more entries. */
    boolean hasRoom();

    /** Writing or syncing the log failed, which is never retried. */
    void logFailed(Throwable cause);
}
