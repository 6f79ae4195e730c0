package dev.braidmq.cluster;

import dev.braidmq.cluster.log.Proposer;
import dev.braidmq.cluster.time.Deadline;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's role for one term: the engine serves clients, and its batches are proposed to Ratis. */
final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    /** How long clients get to move, or to take their last confirms and hang up. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofMillis(700);

    private final long term;
    private final LogApplier applier;
    private final Replication replication;
    private final LocalNode local;
    private final Membership membership;
    private final Ticker clock;
    private final Proposer proposer;

    Leader(
            long term,
            LogApplier applier,
            Replication replication,
            LocalNode local,
            Membership membership,
            Ticker clock) {
        this.term = term;
        this.applier = applier;
        this.replication = replication;
        this.local = local;
        this.membership = membership;
        this.clock = clock;
        this.proposer =
                new Proposer(replication.raft::propose, term, applier.address(), applier.checksum(), local::wake);
    }

    /** Leads until the lead is lost or given up. */
    void run(ThreadFactory threads) throws IOException, InterruptedException {
        Thread proposing = threads.newThread(proposer::run);
        proposing.start();
        String successor;
        try {
            membership.beginTerm();
            successor = serve(applier.lead(proposer));
            local.setServing(null);
            if (successor != null || local.isClosing()) {
                drainClients();
            }
        } finally {
            local.setServing(null);
            proposer.close();
            proposing.join();
        }
        if (successor != null) {
            replication.transferLeadership(successor);
        } else {
            LOG.info("No longer leading");
        }
    }

    /** Returns whom to hand over to, if anyone. */
    private @Nullable String serve(CompletableFuture<?> started) throws IOException, InterruptedException {
        while (announceCommitted()) {
            if (!replication.goesOn()) {
                return local.isClosing() ? membership.successorAtShutdown().orElse(null) : null;
            }
            if (started.isDone() && local.serving() == null) {
                local.setServing(new LocalNode.Serving(applier.engine, term));
                LOG.info("Leading in term {}", term);
            }
            if (applier.review()) {
                String successor = membership.review(applier.isLowOnSpace(), applier.address());
                if (successor != null) {
                    return successor;
                } else if (started.isDone()) {
                    membership.chooseFormatLevel().ifPresent(this::raiseFormatLevel);
                }
            }
            local.await(started.isDone() ? LogApplier.REVIEW_INTERVAL.toMillis() : 5);
        }
        return null;
    }

    private void raiseFormatLevel(int level) {
        LOG.info("Every member supports format {}; raising the cluster's format level to that", level);
        ReplicatedEngine engine = applier.engine;
        engine.loop().execute(() -> engine.raiseFormatLevel(level));
    }

    private void drainClients() throws IOException, InterruptedException {
        CompletableFuture<?> gone = applier.onEngineThread(applier.engine::disconnectClients);
        Deadline deadline = Deadline.after(clock, DRAIN_TIMEOUT);
        while (!gone.isDone() && !deadline.hasPassed() && announceCommitted()) {
            local.await(5);
        }
    }

    /** Tells the engine what has committed, and says whether it still leads. */
    private boolean announceCommitted() throws IOException {
        return applier.announceCommitted(term, proposer)
                && replication.raft.leadingTerm() == term
                && !proposer.isBroken()
                && !local.hasFailed();
    }
}
