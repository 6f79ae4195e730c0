package dev.braidmq.net;

import dev.braidmq.shares.FairShares;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts what one client that has hung up has left to be carried out, against a total for all. Such input cannot be left in
 * the socket until its turn, as Netty reads all that is there at a hang-up.
 */
public final class LeftoverInput {
    private static final Logger LOG = LoggerFactory.getLogger(LeftoverInput.class);

    /** For the connection itself, which may outlast its socket and so its place under the connection limit. */
    private static final int OVERHEAD_BYTES = 4 << 10;

    static final long TOTAL_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private final FairShares all;
    private final FairShares.Share share;

    public LeftoverInput(CommitGate gate) {
        this.all = gate.leftoverInput;
        this.share = all.open();
    }

    /** Notes how much is left now, or returns false if there is no room for it, and the client is to be dropped. */
    public boolean hold(long inputBytes, Object peer) {
        if (!hasRoomFor(inputBytes)) {
            LOG.warn(
                    "Dropping {} bytes of unanswered requests from {}: it has hung up, and too many such are waiting",
                    inputBytes,
                    peer);
            return false;
        }
        // The buffer does not shrink as it is used up.
        share.add(Math.max(0, OVERHEAD_BYTES + inputBytes - share.held()));
        return true;
    }

    boolean hasRoomFor(long inputBytes) {
        // The connection limit does not bound how many least shares there are.
        return share.held() > 0 || (OVERHEAD_BYTES + inputBytes <= share.limit() && all.used() < 3 * TOTAL_BYTES);
    }

    public void release() {
        share.release();
    }
}
