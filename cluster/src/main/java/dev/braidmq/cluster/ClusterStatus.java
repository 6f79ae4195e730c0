package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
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
 */
public record ClusterStatus(
        String node, long clusterId, @Nullable String leader, long term, List<Row> members) {
    /**
     * One node.
     *
     * @param voting whether it counts towards a majority, as one with a new data folder does only once it has caught up
     * @param logAddress where its committed log ends, as last heard; with the checksum it identifies that log
     */
    public record Row(
            String name,
            String address,
            String state,
            boolean voting,
            long logAddress,
            int logChecksum,
            long lagBytes) {}

    static ClusterStatus of(Node node, @Nullable String leader) {
        NodeReport own = node.report();
        Raft raft = node.raft();
        List<Voter> voters = raft == null ? List.of() : raft.voters();
        Map<String, Member> members = new TreeMap<>(Map.of(own.name(), node.options.self()));
        (voters.isEmpty() ? node.options.members().stream() : voters.stream().map(node.options::memberOf))
                .forEach(member -> members.put(member.name(), member));
        Function<String, LogProgress> progress =
                name -> name.equals(own.name()) ? own.progress() : node.peers.lastProgressOf(name);
        Map<String, LogProgress> known = new HashMap<>();
        members.keySet().forEach(name -> known.put(name, progress.apply(name)));
        long end = known.values().stream().mapToLong(LogProgress::address).max().orElse(0);
        List<Voter> counted = raft == null || voters.isEmpty()
                ? othersAtSnapshot(node)
                : voters.stream().filter(voter -> !raft.isJoining(voter)).toList();
        List<Row> rows = new ArrayList<>();
        long term = own.term();
        for (Member member : members.values()) {
            NodeReport report = member.name().equals(own.name()) ? own : node.peers.reportOf(member.name());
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
                    end - has.address()));
            term = report != null && member.name().equals(leader) ? report.term() : term;
        }
        return new ClusterStatus(own.name(), own.clusterId(), leader, term, rows);
    }

    /** A node that is copying, or is yet to be taken in, knows the voters only from its mark, and is none of them. */
    private static List<Voter> othersAtSnapshot(Node node) {
        SnapshotPoint point = node.folder.snapshotPoint();
        return point == null
                ? List.of()
                : point.voters().stream()
                        .filter(voter -> !voter.id().equals(node.folder.voterId()))
                        .toList();
    }
}
