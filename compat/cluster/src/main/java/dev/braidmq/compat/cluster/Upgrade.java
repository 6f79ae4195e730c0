package dev.braidmq.compat.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Takes a cluster under load from the release of format 1 to this one. It makes both of an operator's mistakes on the
 * way: one node is upgraded alone, and one is forgotten when the others are.
 */
final class Upgrade {
    private static final String STEP = "stop all nodes, and then start them all on the later release";

    private final Cluster cluster;
    private final Load load;
    private final Path earlier;
    private final Path current;

    Upgrade(Cluster cluster, Load load, Path earlier, Path current) {
        this.cluster = cluster;
        this.load = load;
        this.earlier = earlier;
        this.current = current;
    }

    /** It begins with all nodes running the earlier release. */
    void run() throws Exception {
        Node odd = cluster.awaitLeader();
        upgradeAloneAndGoBack(odd);
        upgradeAllBut(odd);

        odd.stop();
        odd.install(current);
        cluster.start();
        cluster.awaitLeader();
        load.awaitProgress(cluster.nodes);
        for (Node node : cluster.nodes) {
            awaitLine(node, 0, "Upgraded the data from format 1");
        }
        System.out.println("all three serve on this release");
    }

    private void upgradeAloneAndGoBack(Node node) throws Exception {
        node.stop();
        Map<Path, Long> before = node.fingerprint();
        int lines = node.output().size();
        node.install(current);
        cluster.start();
        awaitRefusals(node, lines);
        load.awaitProgress(cluster.others(node));
        requireNotServing(node);
        node.stop();
        if (!node.fingerprint().equals(before)) {
            throw new IllegalStateException(node + " has changed its data folder, although it reached no other node");
        }
        System.out.println(node + ", upgraded alone, was refused, named the step and left its folder as it was");

        node.install(earlier);
        cluster.start();
        cluster.awaitLeader();
        load.awaitProgress(cluster.nodes);
        System.out.println(node + " has gone back to the earlier release");
    }

    private void upgradeAllBut(Node forgotten) throws Exception {
        for (Node node : cluster.nodes) {
            node.stop();
        }
        List<Node> upgraded = cluster.others(forgotten);
        upgraded.forEach(node -> node.install(current));
        int lines = upgraded.get(0).output().size();
        cluster.start();
        awaitRefusals(upgraded.get(0), lines);
        load.awaitProgress(upgraded);
        requireNotServing(forgotten);
        System.out.println(upgraded + " serve on this release, and refuse " + forgotten);
    }

    /** Waits until a node of this release has named the step, both for a node that dialled it and for one that it dialled. */
    private void awaitRefusals(Node node, int afterLines) throws Exception {
        awaitLine(node, afterLines, "Refused .*earlier release.*" + STEP);
        awaitLine(node, afterLines, "Cannot reach .*earlier release.*" + STEP);
    }

    private void awaitLine(Node node, int afterLines, String pattern) throws Exception {
        cluster.await(
                node + " to log '" + pattern + "'",
                () -> node.output().stream().skip(afterLines).anyMatch(line -> line.matches(".*" + pattern + ".*")));
    }

    private static void requireNotServing(Node node) throws InterruptedException {
        if (node.isReady()) {
            throw new IllegalStateException(node + " serves beside nodes of another format");
        }
    }
}
