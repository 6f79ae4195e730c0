package dev.braidmq.compat.cluster;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Three nodes, which reach one another only through {@link Wire}s. */
final class Cluster {
    final Http http = new Http();
    final List<Node> nodes = new ArrayList<>();
    final List<Wire> wires = new ArrayList<>();

    private final Path secret;
    private @Nullable Path undrained;

    Cluster(Path braid, Path folder) throws IOException {
        secret = Files.writeString(folder.resolve("secret"), UUID.randomUUID().toString());
        Ports ports = new Ports();
        for (String name : List.of("n1", "n2", "n3")) {
            nodes.add(new Node(name, braid, folder, ports, http));
        }
        for (Node from : nodes) {
            for (Node to : others(from)) {
                wires.add(new Wire(from, to, ports.take()));
            }
        }
    }

    List<Node> others(Node node) {
        return nodes.stream().filter(other -> !other.equals(node)).toList();
    }

    /**
     * Has the nodes that run a braid command stop at once. A drain would send a node's RocketMQ clients to another,
     * whose answers the history would then take for this one's.
     */
    void skipDrainOf(Path braid) {
        undrained = braid;
    }

    /** Starts every node that is down. */
    void start() throws IOException {
        for (Node node : nodes) {
            if (!node.isStarted()) {
                String others = wires.stream()
                        .filter(wire -> wire.from.equals(node))
                        .map(wire -> wire.to + "=127.0.0.1:" + wire.port())
                        .collect(joining(","));
                List<String> options = new ArrayList<>(List.of(
                        "--node-id=" + node,
                        "--cluster=" + node + "=127.0.0.1:" + node.clusterPort + "," + others,
                        "--cluster-secret-file=" + secret,
                        "--cluster-log-size=1MiB"));
                if (undrained != null && node.runs(undrained)) {
                    options.add("--cluster-drain-time=0s");
                }
                node.start(options);
            }
        }
    }

    void cut(Predicate<Wire> which) {
        wires.stream().filter(which).forEach(Wire::cut);
    }

    void mend() {
        wires.forEach(Wire::mend);
    }

    /** Fails at once if a node dies that was not killed. */
    void await(String what, Callable<Boolean> condition) throws Exception {
        Waiting.until(what, () -> {
            nodes.forEach(Node::requireAlive);
            return condition.call();
        });
    }

    /** Waits until all three vote and name one leader, and returns it. */
    Node awaitLeader() throws Exception {
        String leader = awaitAll("three voters with one leader", Cluster::haveOneLeader)
                .get(0)
                .leader();
        return nodes.stream().filter(node -> node.name.equals(leader)).findAny().orElseThrow();
    }

    /** Returns the one that says that it leads, or else the first. */
    Node leaderAmong(List<Node> some) throws InterruptedException {
        for (Node node : some) {
            if (node.status().filter(status -> status.state().equals("leader")).isPresent()) {
                return node;
            }
        }
        return some.get(0);
    }

    /** Waits until all three say that their logs are equally long, and returns what each says. */
    List<Node.Status> awaitRest() throws Exception {
        return awaitAll(
                "logs of one length",
                all -> haveOneLeader(all)
                        && all.stream().map(Node.Status::logAddress).distinct().count() == 1);
    }

    void close() throws IOException, InterruptedException {
        for (Node node : nodes) {
            node.kill();
        }
        for (Wire wire : wires) {
            wire.close();
        }
    }

    private static boolean haveOneLeader(List<Node.Status> all) {
        return all.stream().allMatch(Node.Status::voting)
                && all.stream().map(Node.Status::leader).distinct().count() == 1
                && all.stream()
                        .map(Node.Status::state)
                        .sorted()
                        .toList()
                        .equals(List.of("follower", "follower", "leader"))
                && !all.get(0).leader().equals("null");
    }

    private List<Node.Status> awaitAll(String what, Predicate<List<Node.Status>> condition) throws Exception {
        List<Node.Status> all = new ArrayList<>();
        await(what, () -> {
            all.clear();
            for (Node node : nodes) {
                node.status().ifPresent(all::add);
            }
            return all.size() == nodes.size() && condition.test(all);
        });
        return all;
    }
}
