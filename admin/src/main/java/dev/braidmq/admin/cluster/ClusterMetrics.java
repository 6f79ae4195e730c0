package dev.braidmq.admin.cluster;

import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The metrics that every node of a cluster has. A member's name needs no escaping. */
public final class ClusterMetrics {
    private final ClusterControl.View view;
    private final StringBuilder text = new StringBuilder();

    private ClusterMetrics(ClusterControl.View view) {
        this.view = view;
    }

    /** Returns them in Prometheus's text format. */
    public static String of(ClusterControl cluster) {
        ClusterControl.View view = cluster.view();
        ClusterMetrics metrics = new ClusterMetrics(view);
        metrics.gauge("is_leader", "1 on the node that leads.", view.node().equals(view.leader()) ? 1 : 0);
        metrics.gauge("has_leader", "1 while this node knows a leader.", view.leader() == null ? 0 : 1);
        metrics.gauge("term", "The term, which grows with each election.", view.term());
        metrics.members("up", "1 for a member that answers this node.", member -> member.isReachable() ? 1 : 0);
        metrics.members("voting", "1 for a member that counts towards a majority.", member -> member.voting() ? 1 : 0);
        metrics.members("lag_bytes", "How much of the committed log a member lacks.", ClusterControl.Member::lagBytes);
        metrics.gauge("format_level", "The format in which the log is written, or 0 with no data.", view.formatLevel());
        metrics.releases(
                "info",
                "The release that a member runs.",
                release -> ",version=\"" + escape(release.version()) + "\"} 1");
        metrics.releases(
                "oldest_format", "The oldest format that a member supports.", release -> "} " + release.oldestFormat());
        metrics.releases(
                "newest_format", "The newest format that a member supports.", release -> "} " + release.newestFormat());
        return metrics.text.toString();
    }

    private void gauge(String name, String help, long value) {
        String metric = begin(name, help);
        text.append(metric).append(' ').append(value).append('\n');
    }

    private void members(String name, String help, ToLongFunction<ClusterControl.Member> value) {
        String metric = begin("member_" + name, help);
        view.members()
                .forEach(member ->
                        text.append(metric + "{member=\"" + member.name() + "\"} " + value.applyAsLong(member) + "\n"));
    }

    /** Adds a sample for each member that answers. The function gives what follows the member's label. */
    private void releases(String name, String help, Function<ClusterControl.Release, String> rest) {
        String metric = begin("member_" + name, help);
        for (ClusterControl.Member member : view.members()) {
            ClusterControl.Release release = member.release();
            if (release != null) {
                text.append(metric + "{member=\"" + member.name() + "\"" + rest.apply(release) + "\n");
            }
        }
    }

    private static String escape(String label) {
        return label.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }

    private String begin(String name, String help) {
        String metric = "braid_cluster_" + name;
        text.append("# HELP " + metric + " " + help + "\n# TYPE " + metric + " gauge\n");
        return metric;
    }
}
