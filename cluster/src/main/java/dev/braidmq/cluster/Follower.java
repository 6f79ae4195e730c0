package dev.braidmq.cluster;

import dev.braidmq.cluster.time.Deadline;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.time.Duration;

/** The follower's role: it applies what commits, until the node is elected and has applied all. */
final class Follower {
    /** How long an elected node may take to bring its store up to date before it lets another lead. */
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(10);

    private final LogApplier applier;
    private final Replication replication;
    private final LocalNode local;
    private final Membership membership;
    private final Ticker clock;

    Follower(LogApplier applier, Replication replication, LocalNode local, Membership membership, Ticker clock) {
        this.applier = applier;
        this.replication = replication;
        this.local = local;
        this.membership = membership;
        this.clock = clock;
    }

    /** Returns the term in which the engine is to lead, or 0 if it is to close. */
    long run() throws IOException, InterruptedException {
        Deadline catchUp = Deadline.after(clock, CATCH_UP_TIMEOUT);
        while (replication.goesOn()) {
            boolean applied = applier.applyCommitted();
            long term = replication.raft.leadingTerm();
            if (term == 0) {
                catchUp = Deadline.after(clock, CATCH_UP_TIMEOUT);
            } else if (applier.hasCaughtUp(term)) {
                return term;
            } else if (catchUp.hasPassed()) {
                catchUp = Deadline.after(clock, CATCH_UP_TIMEOUT);
                membership.successor(applier.address() + 1).ifPresent(replication::transferLeadership);
            }
            if (applier.review()) {
                membership.forgetRequests();
            }
            if (!applied) {
                local.await(term > 0 || !applier.hasRoom() ? 2 : LogApplier.REVIEW_INTERVAL.toMillis());
            }
        }
        return 0;
    }
}
