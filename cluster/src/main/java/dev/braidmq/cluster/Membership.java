package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who is a member, who is to lead, and the format level that the members allow. Any thread may call it. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    /** A member that is further behind would keep clients waiting if it were handed the lead. */
    private static final long MAX_HANDOVER_LAG_BYTES = 64 << 20;

    private final ClusterOptions options;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final Executor background;
    private final AtomicBoolean replacing = new AtomicBoolean();
    private final AtomicReference<@Nullable String> wantedLeader = new AtomicReference<>();

    /** Guards the next two, so that the format level is never raised past a node that is being taken in. */
    private final Object levelLock = new Object();

    private int admissions;
    private int chosenLevel;

    Membership(ClusterOptions options, LocalNode local, PeerMonitor peers, Executor background) {
        this.options = options;
        this.local = local;
        this.peers = peers;
        this.background = background;
    }

    /** Takes in a node that is running and has its copy. It blocks until that has caught up. */
    void add(Member member) throws IOException {
        Raft raft = leading();
        List<Voter> voters = raft.voters();
        if (find(voters, member.name()).isPresent()) {
            throw new ClusterException(member.name() + " is a member already");
        }
        Member listed = options.memberOf(new Voter(Voter.newId(member.name()), member.address()));
        if (!listed.equals(member)) {
            throw new ClusterException("the leader's --cluster has " + listed + "; give that address, or restart the"
                    + " members with the new one");
        }
        NodeReport report = ask(member);
        if (report.state() != NodeState.FOLLOWER) {
            throw new ClusterException(
                    member.name() + " is still copying the data; try again when its log says that it has");
        }
        admit(
                report,
                raft,
                voters,
                Stream.concat(voters.stream(), Stream.of(new Voter(report.voterId(), member.address()))));
        LOG.info("Added {}", member);
    }

    /** Lets a member go. It blocks until that has committed. */
    void remove(String name) throws IOException {
        Raft raft = leading();
        List<Voter> voters = raft.voters();
        Voter leaving = require(voters, name);
        if (local.is(leaving)) {
            throw new ClusterException(name + " leads; run braid cluster transfer-leader first");
        }
        long staying = voters.stream()
                .filter(voter -> !voter.equals(leaving) && (local.is(voter) || follows(voter)))
                .count();
        if (2 * staying <= voters.size() - 1) {
            throw new ClusterException(
                    "too few members are up to go on without " + name + "; bring the others back first");
        }
        change(raft, voters, voters.stream().filter(voter -> !voter.equals(leaving)));
        LOG.info("Removed {}", name);
    }

    /** Asks that the lead go to a member, or to any if the name is null, and returns which it will be. */
    String requestTransfer(@Nullable String name) throws IOException {
        List<Voter> voters = leading().voters();
        if (name != null && local.is(require(voters, name))) {
            return name;
        }
        long address = local.report().progress().address() - MAX_HANDOVER_LAG_BYTES;
        String id = successors(address)
                .filter(candidate -> name == null || Voter.nameOf(candidate).equals(name))
                .findFirst()
                .orElseThrow(() -> new ClusterException((name == null ? "every other member" : name)
                        + " is down, far behind or low on disk space; see braid cluster status"));
        wantedLeader.set(id);
        return Voter.nameOf(id);
    }

    void forgetRequests() {
        wantedLeader.set(null);
    }

    /** Returns the id of the member that is best placed to lead, of those whose logs reach an address. */
    Optional<String> successor(long address) {
        return successors(address).findFirst();
    }

    /** Returns whom a leader that is stopping should hand over to, unless too few would be left to go on. */
    Optional<String> successorAtShutdown() {
        return othersAreMajority() ? successor(0) : Optional.empty();
    }

    /** Whether the cluster can go on without this node. */
    boolean othersAreMajority() {
        Raft raft = local.raft();
        List<Voter> voters = raft == null ? List.of() : raft.voters();
        long serving = voters.stream()
                .filter(voter -> follows(voter) || isIn(NodeState.LEADER, voter))
                .count();
        return 2 * serving > voters.size();
    }

    /** Begins to take in members that have a new data folder, and returns whom the leader should hand over to, if anyone. */
    @Nullable
    String review(boolean isLowOnSpace, long address) {
        Raft raft = local.raft();
        for (Voter voter : raft == null ? List.<Voter>of() : raft.voters()) {
            NodeReport report = peers.reportOf(voter.name());
            boolean isNew = report != null
                    && report.state() == NodeState.FOLLOWER
                    && !report.voterId().equals(voter.id());
            if (report != null && isNew && replacing.compareAndSet(false, true)) {
                background.execute(() -> replace(voter, report));
            }
        }
        String wanted = wantedLeader.getAndSet(null);
        return wanted == null && (isLowOnSpace || local.isStopping())
                ? successor(address - MAX_HANDOVER_LAG_BYTES).orElse(null)
                : wanted;
    }

    /** Forgets a level that was chosen in an earlier term. If that committed, the store has it by now. */
    void beginTerm() {
        synchronized (levelLock) {
            chosenLevel = 0;
        }
    }

    /**
     * Returns a higher format level that the leader is now to record, if every member answers and supports one. From
     * then on, no node that lacks it is taken in.
     */
    OptionalInt chooseFormatLevel() {
        synchronized (levelLock) {
            Raft raft = local.raft();
            int current = Math.max(chosenLevel, local.formatLevel());
            int level = options.formats().newest();
            if (level <= current || raft == null || admissions > 0 || raft.isChangingVoters()) {
                return OptionalInt.empty();
            }
            for (Voter voter : raft.voters()) {
                NodeReport report = local.is(voter) ? local.report() : peers.reportOf(voter.name());
                level = report == null
                        ? current
                        : Math.min(level, report.formats().newest());
            }
            if (level <= current) {
                return OptionalInt.empty();
            }
            chosenLevel = level;
            return OptionalInt.of(level);
        }
    }

    private void replace(Voter former, NodeReport report) {
        Voter replacement = new Voter(report.voterId(), former.address());
        try {
            Raft raft = leading();
            List<Voter> voters = raft.voters();
            admit(report, raft, voters, voters.stream().map(voter -> voter.equals(former) ? replacement : voter));
            LOG.info("Took {} in again, with its new data folder", former.name());
        } catch (IOException e) {
            LOG.warn("Cannot take {} in again yet: {}", former.name(), e.getMessage());
        } finally {
            replacing.set(false);
        }
    }

    /** Makes a change of members that brings a node in, unless its release lacks the format level. */
    private void admit(NodeReport newcomer, Raft raft, List<Voter> from, Stream<Voter> to) throws ClusterException {
        synchronized (levelLock) {
            int level = Math.max(chosenLevel, local.formatLevel());
            if (!newcomer.formats().contains(level)) {
                throw new ClusterException(Links.unsupportedLevel(newcomer.name(), newcomer.formats(), level));
            }
            admissions++;
        }
        try {
            change(raft, from, to);
        } finally {
            synchronized (levelLock) {
                admissions--;
            }
        }
    }

    private Stream<String> successors(long address) {
        Raft raft = local.raft();
        return (raft == null ? Stream.<Voter>empty() : raft.voters().stream())
                .filter(this::follows)
                .flatMap(voter -> Stream.ofNullable(peers.reportOf(voter.name())))
                .filter(report ->
                        !report.progress().isLowOnSpace() && report.progress().address() >= address)
                .sorted(Comparator.comparingLong(report -> -report.progress().address()))
                .map(NodeReport::voterId);
    }

    private boolean follows(Voter voter) {
        return isIn(NodeState.FOLLOWER, voter);
    }

    private boolean isIn(NodeState state, Voter voter) {
        NodeReport report = peers.reportOf(voter.name());
        return report != null && report.state() == state && report.voterId().equals(voter.id());
    }

    private Raft leading() throws ClusterException {
        Raft raft = local.raft();
        if (raft == null || raft.leadingTerm() == 0) {
            throw new ClusterException("the lead is changing hands; try again");
        }
        return raft;
    }

    private NodeReport ask(Member member) throws ClusterException {
        try (RpcClient client = peers.clientOf(member)) {
            return NodeReport.decode(client.call(Rpc.REPORT, new byte[0], Duration.ofSeconds(3)));
        } catch (IOException e) {
            throw new ClusterException("cannot reach " + member + " (" + e.getMessage()
                    + "); start it first, with the members and itself in its --cluster");
        }
    }

    private static void change(Raft raft, List<Voter> from, Stream<Voter> to) throws ClusterException {
        try {
            raft.setVoters(from, to.toList());
        } catch (IOException e) {
            LOG.debug("A change of members failed", e);
            throw new ClusterException("the change did not finish, as another is under way, the lead changed hands or"
                    + " the new node fell silent; see braid cluster status, and try again");
        }
    }

    private static Optional<Voter> find(List<Voter> voters, String name) {
        return voters.stream().filter(voter -> voter.name().equals(name)).findAny();
    }

    private static Voter require(List<Voter> voters, String name) throws ClusterException {
        return find(voters, name)
                .orElseThrow(() -> new ClusterException("'" + name + "' is not a member; the members are "
                        + voters.stream().map(Voter::name).toList()));
    }
}
