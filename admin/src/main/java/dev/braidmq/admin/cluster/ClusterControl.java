package dev.braidmq.admin.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A cluster, as routes need it. A change that cannot be made ends in a {@link Failure}. */
public interface ClusterControl {
    /** The cluster as this node sees it. The id and the format level are 0 while it has no data. */
    record View(
            String node, long clusterId, @Nullable String leader, long term, int formatLevel, List<Member> members) {

        /** Says which members would not help to make a majority now, and which of the others are low on disk space. */
        public List<String> problems() {
            List<String> problems = new ArrayList<>();
            for (Member member : members) {
                String subject = "the cluster's node " + member.name();
                if (!member.voting() || !member.replicates()) {
                    problems.add(subject + " " + member.describeAbsence() + "; see braid cluster status");
                }
                if (member.isLowOnSpace() && !member.name().equals(node)) {
                    problems.add(subject + " is low on disk space; free some there, or it will fall behind");
                }
            }
            return problems;
        }
    }

    /** One node. Its release is null if it does not answer. */
    record Member(
            String name,
            String address,
            String state,
            boolean voting,
            long logAddress,
            int logChecksum,
            long lagBytes,
            boolean isLowOnSpace,
            @Nullable Release release) {

        /** Whether it keeps up with the log, as opposed to being away, starting, stopping or taking a copy. */
        public boolean replicates() {
            return state.equals("leader") || state.equals("follower");
        }

        public boolean isReachable() {
            return !state.equals("unreachable");
        }

        private String describeAbsence() {
            if (state.equals("stopping")) {
                return "is stopping";
            }
            return isReachable() ? "has yet to catch up" : "is down or unreachable";
        }
    }

    /** What a node runs, and the formats that this supports. */
    record Release(String version, int oldestFormat, int newestFormat) {}

    View view();

    /** Whether a client that came now would be served, here or by the leader. */
    boolean canServe();

    /** Whether this node also votes, has the log and is reached by the others, so that one of them may be stopped. */
    boolean isCaughtUp();

    /** Asks another member for its figures, as a JSON object. The future may complete or fail on any thread. */
    CompletableFuture<byte[]> figuresOf(String name);

    /** The future may complete on any thread. */
    CompletableFuture<Void> add(String name, String address);

    /** The future may complete on any thread. */
    CompletableFuture<Void> remove(String name);

    /** Begins to hand the lead to a member, or to the best placed if the name is null, and returns which. */
    String transferLeader(@Nullable String name);
}
