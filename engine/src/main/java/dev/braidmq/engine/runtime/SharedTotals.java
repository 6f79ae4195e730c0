package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;

/** The totals of work in progress that all sessions share, each by the rule of {@link FairShares}. */
public final class SharedTotals {
    private static final int MAX_JOBS = 32;

    private static final int LEASE_BYTES = 200;

    private final FairShares leases;
    private final FairShares uploads;
    private final FairShares transactions;
    private final FairShares jobs = new FairShares(MAX_JOBS, MAX_JOBS / 2, 2);

    /** Each request has a session of its own, so these are by user. */
    private final Map<String, FairShares.Share> jobsByUser = new HashMap<>();

    SharedTotals(LongFunction<WorkPool> pools) {
        WorkPool held = pools.apply(
                LEASE_BYTES * Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 1000));
        this.leases = held.shareInUnits(LEASE_BYTES, Long.MAX_VALUE, 16);
        this.uploads = pools.apply(16 << 20).share(Long.MAX_VALUE, 0);
        // The most for one session also bounds the batch of a commit.
        this.transactions = pools.apply(48 << 20).share(16 << 20, 16 << 10);
    }

    /** Opens a session's share of the unacknowledged messages, which counts messages. */
    public FairShares.Share openLeases() {
        return leases.open();
    }

    /** Opens a share of the buffers of bodies that are arriving. */
    public FairShares.Share openUploads() {
        return uploads.open();
    }

    /** Opens a session's share of what open transactions hold. */
    public FairShares.Share openTransactions() {
        return transactions.open();
    }

    /** Counts an operator's search or bulk action until {@link #endJob}, or refuses if too many are running. */
    public void beginJob(String user) {
        if (jobs.used() >= MAX_JOBS) {
            throw new Refusal(
                    Refusal.Kind.LOCKED, MAX_JOBS + " searches or bulk actions are running; try again shortly");
        }
        FairShares.Share share = jobsByUser.computeIfAbsent(user, absent -> jobs.open());
        if (!share.tryAdd(1)) {
            throw new Refusal(
                    Refusal.Kind.LOCKED,
                    share.held() + " searches or bulk actions of this user are running; try again shortly");
        }
    }

    public void endJob(String user) {
        jobsByUser.computeIfPresent(user, (same, share) -> {
            share.add(-1);
            return share.held() == 0 ? null : share;
        });
    }
}
