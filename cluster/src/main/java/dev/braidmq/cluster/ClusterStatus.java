package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FormatRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one node sees it. What it says of the others is up to 200 ms old.
 *
 * @param clusterId 0 until the node has a cluster's data
 * @param leader the node that serves, or null if none is known
 * @param formatLevel that of this node's data, or 0 while it has none
 */
public record ClusterStatus(
        String node, long clusterId, @Nullable String leader, long term, int formatLevel, List<Row> members) {
    /**
     * One node.
     *
     * @param voting whether it counts towards a majority, as one with a new data folder does only once it has caught up
     * @param logAddress where its committed log ends, as last heard; with the checksum it identifies that log
     * @param isLowOnSpace whether it answers, and says that its disk has less free space than it wants
     * @param version that of its release, which is null, as the formats are, for a node that does not answer
     */
    public record Row(
            String name,
            String address,
            String state,
            boolean voting,
            long logAddress,
            int logChecksum,
            long lagBytes,
            boolean isLowOnSpace,
            @Nullable String version,
            @Nullable FormatRange formats) {}

    static ClusterStatus of(
            ClusterOptions options, NodeFolder folder, LocalNode local, PeerMonitor peers, @Nullable String leader) {
        NodeReport own = local.report();
        Raft raft = local.raft();
        List<Voter> voters = raft == null ? List.of() : raft.voters();
        Map<String, Member> members = new TreeMap<>(Map.of(own.name(), options.self()));
        (voters.isEmpty() ? options.members().stream() : voters.stream().map(options::memberOf))
                .forEach(member -> members.put(member.name(), member));
        Function<String, LogProgress> progress =
                name -> name.equals(own.name()) ? own.progress() : peers.lastProgressOf(name);
        Map<String, LogProgress> known = new HashMap<>();
        members.keySet().forEach(name -> known.put(name, progress.apply(name)));
        long end = known.values().stream().mapToLong(LogProgress::address).max().orElse(0);
        List<Voter> counted = raft == null || voters.isEmpty()
                ? othersAtSnapshot(folder)
                : voters.stream().filter(voter -> !raft.isJoining(voter)).toList();
        List<Row> rows = new ArrayList<>();
        long term = own.term();
        for (Member member : members.values()) {
            NodeReport report = member.name().equals(own.name()) ? own : peers.reportOf(member.name());
            boolean hasData = report == null || report.clusterId() != 0;
            LogProgress has = hasData ? Objects.requireNonNull(known.get(member.name())) : LogProgress.NONE;
            boolean voting = counted.stream()
                    .anyMatch(voter -> report == null
                            ? voter.name().equals(member.name())
                            : voter.id().equals(report.voterId()));
            String state =
                    report == null ? "unreachable" : report.state().name().toLowerCase(Locale.ROOT);
            rows.add(new Row(
                    member.name(),
                    member.address(),
                    state,
                    voting,
                    has.address(),
                    has.checksum(),
                    end - has.address(),
                    report != null && report.progress().isLowOnSpace(),
                    report == null ? null : report.version(),
                    report == null ? null : report.formats()));
            term = report != null && member.name().equals(leader) ? report.term() : term;
        }
        return new ClusterStatus(own.name(), own.clusterId(), leader, term, local.formatLevel(), rows);
    }

    /** A node that is copying, or is yet to be taken in, knows the voters only from its snapshot, and is none of them. */
    private static List<Voter> othersAtSnapshot(NodeFolder folder) {
        SnapshotPoint point = folder.snapshotPoint();
        return point == null
                ? List.of()
                : point.voters().stream()
                        .filter(voter -> !voter.id().equals(folder.voterId()))
                        .toList();
    }
}
