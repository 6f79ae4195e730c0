package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Caller;
import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.raft.Behind;
import dev.braidmq.cluster.raft.Place;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Surroundings;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process as a member. One thread takes it through its stages and does all that blocks, so that they cannot race:
 * joining, copying, and starting and stopping Ratis and the engine. Other threads only read how far it has come.
 */
final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    /** After a copy has failed, the node replicates, and so can vote, for this long before it tries again. */
    private static final Duration COPY_PAUSE = Duration.ofSeconds(3);

    record Serving(Tenure tenure, long term) {}

    final ClusterOptions options;
    final InetSocketAddress address;
    final Host host;
    final NodeFolder folder;
    final Executor calls;
    final Roster roster;
    final Copies copies = new Copies();
    final Copier copier = new Copier(this);
    final Membership membership = new Membership(this);

    private final Disk disk;
    private final Function<Member, Caller> callers;
    private final Semaphore news = new Semaphore(0);
    private volatile Stage stage;
    private volatile Progress progress = Progress.NONE;
    private volatile @Nullable Replication replication;
    private volatile @Nullable Serving serving;
    private volatile long copyAfterNanos = System.nanoTime();
    private volatile boolean closing;
    private volatile boolean failed;

    Node(
            ClusterOptions options,
            Host host,
            Disk disk,
            NodeFolder folder,
            Function<Member, Caller> callers,
            Executor calls)
            throws IOException {
        this.options = options;
        this.address = options.self().resolve();
        this.host = host;
        this.disk = disk;
        this.folder = folder;
        this.callers = callers;
        this.calls = calls;
        this.roster = new Roster(callers, host.threads("roster"));
        this.stage = folder.mark() != null ? Stage.STARTING : Folder.holdsData(disk) ? Stage.SEED : Stage.EMPTY;
        if (stage == Stage.SEED && !options.isSeed()) {
            throw new ClusterException(options.dataDir() + " holds a single node's data; pass --cluster-seed to found"
                    + " the cluster with it, or pass --data-dir with an empty folder");
        }
    }

    /** Runs until it is told to close. */
    void run() {
        try {
            watch(List.of());
            if (folder.mark() == null) {
                new Joining(this, disk).run();
            } else if (folder.isOfOlderFormat()) {
                awaitUpgradedNode(Objects.requireNonNull(folder.mark()).voters());
            }
            while (!closing) {
                replicate(Objects.requireNonNull(folder.mark()));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            host.failed(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
        } finally {
            roster.close();
        }
    }

    /** @param isOrderly false after a fatal error, when nothing more may be acknowledged */
    void close(boolean isOrderly) {
        failed = !isOrderly;
        closing = true;
        wake();
    }

    boolean isClosing() {
        return closing;
    }

    boolean hasFailed() {
        return failed;
    }

    void wake() {
        if (news.availablePermits() == 0) {
            news.release();
        }
    }

    /** Rests the node's thread until there is news, or for so long. */
    void await(long millis) throws InterruptedException {
        if (news.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            news.drainPermits();
        }
    }

    Report report() {
        Serving now = serving;
        Raft raft = raft();
        return now != null
                ? new Report(folder.voterId(), folder.clusterId(), Stage.LEADER, now.term, progress)
                : new Report(folder.voterId(), folder.clusterId(), stage, raft == null ? 0 : raft.term(), progress);
    }

    @Nullable
    Raft raft() {
        Replication now = replication;
        return now == null ? null : now.raft;
    }

    @Nullable
    Serving serving() {
        return serving;
    }

    /** Returns false if it was serving already. */
    boolean startServing(Tenure tenure, long term) {
        boolean isNew = serving == null;
        if (isNew) {
            serving = new Serving(tenure, term);
        }
        return isNew;
    }

    void stopServing() {
        serving = null;
    }

    void setStage(Stage next) {
        stage = next;
    }

    void setProgress(Progress next) {
        progress = next;
    }

    void fellBehind(Behind word) {
        Replication now = replication;
        if (now != null && word.holdsFor(now.raft) && System.nanoTime() - copyAfterNanos >= 0) {
            now.fellBehind();
        }
    }

    Caller callerOf(Member member) {
        return callers.apply(member);
    }

    boolean hasSpaceFor(long sizeBytes) throws IOException {
        return disk.freeBytes() >= sizeBytes;
    }

    /** Has the roster ask the members, and the nodes that the options list. */
    void watch(List<Voter> voters) {
        roster.watch(Stream.concat(options.members().stream(), voters.stream().map(options::memberOf))
                .filter(member -> !member.equals(options.self()))
                .collect(Collectors.toSet()));
    }

    /**
     * Leaves an older folder as it is until another node runs this release. A node that was upgraded alone, beside
     * others that it cannot talk to, can then go back to their release.
     */
    private void awaitUpgradedNode(List<Voter> voters) throws InterruptedException {
        if (voters.size() > 1 && options.members().size() > 1) {
            watch(voters);
            LOG.info(
                    "This node's data is of an earlier release, and is upgraded once another node runs this one; {}",
                    Links.UPGRADE_STEP);
            while (!closing && roster.answers().findAny().isEmpty()) {
                await(20);
            }
        }
    }

    private void replicate(Mark mark) throws IOException, InterruptedException {
        stage = Stage.STARTING;
        folder.prepareStore(mark);
        Place last;
        boolean behind;
        // The store comes first: it refuses what is newer untouched, and raises the format before Ratis takes an entry.
        Tenure first = host.open();
        try (Replication running = startRatis(mark, first)) {
            replication = running;
            work(running, first);
            while (running.goesOn()) {
                work(running, host.open());
            }
            running.raft.detach();
            behind = running.isBehind() && running.raft.isAlive() && running.raft.leadingTerm() == 0;
            last = behind ? running.raft.last() : null;
        } finally {
            replication = null;
            stage = Stage.STARTING;
        }
        Optional<Roster.Heard> source = roster.source();
        if (behind && !closing && source.isPresent()) {
            stage = Stage.COPYING;
            boolean copied = copier.copyFrom(source.get().member(), last);
            copyAfterNanos = System.nanoTime() + (copied ? 0 : COPY_PAUSE.toNanos());
        } else if (!behind && !closing) {
            LOG.warn("Ratis has stopped, and is being started again");
            Thread.sleep(1000);
        }
    }

    private Replication startRatis(Mark mark, Tenure toCloseOnFailure) throws IOException {
        try {
            return new Replication(this, mark, new RaftEvents());
        } catch (IOException | RuntimeException e) {
            toCloseOnFailure.close();
            throw e;
        }
    }

    private void work(Replication running, Tenure tenure) throws IOException, InterruptedException {
        try (tenure) {
            Shift shift = new Shift(this, running, tenure);
            copies.open(tenure, running.marks);
            stage = Stage.FOLLOWER;
            try {
                shift.run();
            } catch (IOException | RuntimeException e) {
                // Ratis's log cannot be read once it has closed itself.
                if (running.raft.isAlive()) {
                    throw e;
                }
            } finally {
                copies.close();
            }
        }
    }

    private final class RaftEvents implements Surroundings {
        @Override
        public Caller callerOf(Voter voter) {
            return callers.apply(options.memberOf(voter));
        }

        @Override
        public void wake() {
            Node.this.wake();
        }

        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public boolean hasRoom() {
            try {
                return hasSpaceFor(options.neededFreeBytes());
            } catch (IOException e) {
                host.failed(e);
                return false;
            }
        }

        @Override
        public void logFailed(Throwable cause) {
            host.failed(cause);
        }
    }
}
