package dev.braidmq.cluster;

import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.Replica;
import dev.braidmq.store.log.LogPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One {@link ReplicatedEngine} of the engine, driven from the node's thread: it is fed what commits, leads if Ratis elects this
 * node, and ends when the lead is lost or given up.
 */
final class Shift {
    private static final Logger LOG = LoggerFactory.getLogger(Shift.class);
    private static final int MAX_FEED_BYTES = 1 << 20;
    private static final int MAX_FEED_ENTRIES = 1000;
    private static final Duration REVIEW_INTERVAL = Duration.ofMillis(100);

    /** How long clients get to take their last confirms and hang up, and the log to be synced. */
    private static final Duration FAREWELL = Duration.ofMillis(500);

    /** How long an elected node may take to bring its store up to date before it lets another lead. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Node node;
    private final Replication replication;
    private final Raft raft;
    private final ReplicatedEngine engine;
    private final Replica replica;
    private final RunAssembler assembler;
    private final long openedAddress;
    private final int openedChecksum;
    private long reviewedNanos = System.nanoTime();
    private boolean hasRoom = true;
    private volatile long olderCheckpointAddress;
    private volatile boolean isLowOnSpace;

    Shift(Node node, Replication replication, ReplicatedEngine engine) throws IOException {
        this.node = node;
        this.replication = replication;
        this.raft = replication.raft;
        this.engine = engine;
        this.replica = engine.replica();
        LogPosition end = ask(replica::end);
        SnapshotPoint from = replication.points.atOrBelow(end.address());
        if (from.address() > end.address()) {
            throw node.folder.unusable("its log ends at address " + end.address() + ", short of " + from.address());
        }
        this.assembler = new RunAssembler(from);
        this.openedAddress = end.address();
        this.openedChecksum = end.previousCrc();
    }

    void run() throws IOException, InterruptedException {
        long term = follow();
        if (term > 0) {
            lead(term);
        }
        long deadlineNanos = System.nanoTime() + FAREWELL.toNanos();
        while (node.isClosing() && !ask(replica::settle) && System.nanoTime() - deadlineNanos < 0) {
            node.await(5);
        }
    }

    /** Returns the term in which the engine is to lead, or 0 if it is to end. */
    private long follow() throws IOException, InterruptedException {
        long unelectedNanos = System.nanoTime();
        while (replication.goesOn()) {
            boolean fed = feed();
            long term = raft.leadingTerm();
            if (term == 0) {
                unelectedNanos = System.nanoTime();
            } else if (assembler.term() == term
                    && assembler.index() == raft.last().index()
                    && ask(replica::settle)) {
                return term;
            } else if (System.nanoTime() - unelectedNanos > PATIENCE.toNanos()) {
                unelectedNanos = System.nanoTime();
                node.membership.successor(assembler.address() + 1).ifPresent(this::transferTo);
            }
            review(false);
            if (!fed) {
                node.await(term > 0 || !hasRoom ? 2 : REVIEW_INTERVAL.toMillis());
            }
        }
        return 0;
    }

    /** Gives the store some of what has committed, if it has room, and says whether there was any. */
    private boolean feed() throws IOException {
        hasRoom = hasRoom || ask(replica::hasRoom);
        List<RunAssembler.Assembled> links = new ArrayList<>();
        long first = assembler.index() + 1;
        long last = Math.min(raft.commitIndex(), assembler.index() + MAX_FEED_ENTRIES);
        for (long from = assembler.address();
                hasRoom && assembler.index() < last && assembler.address() - from < MAX_FEED_BYTES; ) {
            RunAssembler.Assembled link = next(true);
            if (link != null && link.run().toAddress() >= openedAddress) {
                links.add(link);
            }
        }
        if (!links.isEmpty()) {
            hasRoom = ask(() -> {
                links.forEach(link -> replica.receive(
                        link.run().fromAddress(), link.batches(), link.run().endsAtRest()));
                return replica.hasRoom();
            });
        }
        publish();
        return assembler.index() >= first;
    }

    private void lead(long term) throws IOException, InterruptedException {
        Proposer proposer = new Proposer(raft::propose, term, assembler.address(), assembler.checksum(), node::wake);
        Thread proposing = node.host.threads("proposals").newThread(proposer::run);
        proposing.start();
        String successor;
        try {
            successor = serve(term, proposer, ask(() -> begin(proposer)));
            node.stopServing();
            if (successor != null || node.isClosing()) {
                CompletableFuture<?> gone = ask(engine::disconnectClients);
                long deadlineNanos = System.nanoTime() + FAREWELL.toNanos();
                while (!gone.isDone() && System.nanoTime() - deadlineNanos < 0 && passCommits(term, proposer)) {
                    node.await(5);
                }
            }
        } finally {
            node.stopServing();
            proposer.close();
            proposing.join();
        }
        if (successor != null) {
            transferTo(successor);
        } else {
            LOG.info("No longer leading");
        }
    }

    private CompletableFuture<?> begin(Proposer proposer) {
        LogPosition end = replica.end();
        if (end.address() != assembler.address() || end.previousCrc() != assembler.checksum()) {
            throw new UncheckedIOException(node.folder.unusable("its log is not the one that the cluster has"));
        }
        replica.lead(proposer);
        return engine.start().thenRun(node::wake);
    }

    /** Leads until that ends, and returns whom to hand over to, if anyone. */
    private @Nullable String serve(long term, Proposer proposer, CompletableFuture<?> started)
            throws IOException, InterruptedException {
        while (passCommits(term, proposer)) {
            if (!replication.goesOn()) {
                return node.isClosing() ? node.membership.successorAtShutdown().orElse(null) : null;
            }
            if (started.isDone() && node.startServing(engine, term)) {
                LOG.info("Leading in term {}", term);
            }
            String successor = review(true) ? node.membership.review(isLowOnSpace, assembler.address()) : null;
            if (successor != null) {
                return successor;
            }
            node.await(started.isDone() ? REVIEW_INTERVAL.toMillis() : 5);
        }
        return null;
    }

    /** Tells the engine what has committed, and says whether it still leads. */
    private boolean passCommits(long term, Proposer proposer) throws IOException {
        long before = assembler.address();
        for (long last = raft.commitIndex(); assembler.index() < last; ) {
            next(false);
            if (assembler.term() != term) {
                return false;
            }
        }
        long address = assembler.address();
        int checksum = assembler.checksum();
        if (address > before) {
            proposer.committed(address);
            engine.loop().execute(() -> replica.committed(address, checksum));
        }
        publish();
        return raft.leadingTerm() == term && !proposer.isBroken() && !node.hasFailed();
    }

    private RunAssembler.@Nullable Assembled next(boolean wantsBytes) throws IOException {
        RunAssembler.Assembled link = assembler.add(raft.read(assembler.index() + 1), wantsBytes);
        if (assembler.address() == openedAddress && assembler.checksum() != openedChecksum) {
            throw node.folder.unusable("its log is not the one that the cluster has");
        }
        SnapshotPoint point = assembler.snapshotPoint();
        if (point != null) {
            replication.points.offer(point);
        }
        return link;
    }

    /** The store may be ahead of the chain, which starts again from a mark. */
    private void publish() {
        boolean isAhead = openedAddress > assembler.address();
        node.setProgress(new LogProgress(
                assembler.index(),
                isAhead ? openedAddress : assembler.address(),
                isAhead ? openedChecksum : assembler.checksum(),
                isLowOnSpace));
    }

    /** Does what is needed only now and then, and says whether it was time. It never waits for a leader's engine. */
    private boolean review(boolean leads) throws IOException {
        if (System.nanoTime() - reviewedNanos < REVIEW_INTERVAL.toNanos()) {
            return false;
        }
        reviewedNanos = System.nanoTime();
        engine.loop().execute(() -> {
            olderCheckpointAddress = replica.olderCheckpointAddress();
            isLowOnSpace = replica.isLowOnSpace();
        });
        replication.review(olderCheckpointAddress, assembler);
        if (!leads) {
            node.membership.forgetRequests();
        }
        return true;
    }

    private void transferTo(String voterId) {
        try {
            raft.transferTo(voterId);
            LOG.info("Handed the lead to {}", Voter.nameOf(voterId));
        } catch (IOException e) {
            LOG.warn("Could not hand the lead to {}: {}", Voter.nameOf(voterId), e.getMessage());
        }
    }

    /** Runs a task on the engine thread and waits. If it throws, the engine stops as well. */
    private <T> T ask(Supplier<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        engine.loop().execute(() -> {
            try {
                result.complete(task.get());
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
                throw e;
            }
        });
        return result.join();
    }
}
