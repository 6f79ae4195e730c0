package dev.braidmq.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import dev.braidmq.bench.amqp.PerfTest;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.FreePorts;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster of three nodes on loopback, of Braid or of RabbitMQ. Closing it kills them and removes their data. */
final class LocalCluster implements AutoCloseable {
    private static final List<String> NAMES = List.of("n1", "n2", "n3");
    private static final Duration START_LIMIT = Duration.ofMinutes(1);
    private static final Pattern LEADER = Pattern.compile("\"leader\" *: *\"(\\w+)\"");

    private final List<Folder> folders = new ArrayList<>();
    private final List<BrokerProcess> nodes = new ArrayList<>();
    private int leader;

    private LocalCluster(Workspace workspace) throws IOException {
        while (folders.size() < NAMES.size()) {
            folders.add(workspace.newFolder());
        }
    }

    static LocalCluster braid(Workspace workspace) throws IOException, InterruptedException {
        LocalCluster cluster = new LocalCluster(workspace);
        Path secret = Files.writeString(cluster.folders.get(0).path().resolve("secret"), newSecret());
        int[] ports = FreePorts.row();
        String members = "n1=127.0.0.1:" + ports[0] + ",n2=127.0.0.1:" + ports[1] + ",n3=127.0.0.1:" + ports[2];
        for (String name : NAMES) {
            cluster.nodes.add(BrokerProcess.launchBraid(
                    cluster.folders.get(cluster.nodes.size()),
                    "",
                    List.of("--node-id=" + name, "--cluster=" + members, "--cluster-secret-file=" + secret)));
        }
        for (BrokerProcess node : cluster.nodes) {
            node.awaitListeners();
        }
        cluster.leader = cluster.awaitBraidLeader();
        return cluster;
    }

    /** The first node declares PerfTest's queue, and so leads it. */
    static LocalCluster rabbitMq(Workspace workspace, Path installDir)
            throws IOException, InterruptedException, TimeoutException {
        LocalCluster cluster = new LocalCluster(workspace);
        String cookie = newSecret();
        int epmdPort = 0;
        for (String name : NAMES) {
            int[] ports = FreePorts.row();
            epmdPort = epmdPort == 0 ? ports[2] : epmdPort;
            cluster.nodes.add(BrokerProcess.rabbitMq(
                    cluster.folders.get(cluster.nodes.size()),
                    installDir,
                    new int[] {ports[0], ports[1], epmdPort},
                    Map.of("NODE_NAME", name, "NODE_NAMES", String.join(" ", NAMES), "COOKIE", cookie)));
        }
        try (Connection connection = cluster.leader().connect()) {
            connection.createChannel().queueDeclare(PerfTest.QUEUE, true, false, false, FailoverProbe.QUORUM);
        }
        cluster.requireThreeReplicas();
        return cluster;
    }

    BrokerProcess leader() {
        return nodes.get(leader);
    }

    List<BrokerProcess> followers() {
        return nodes.stream().filter(node -> !node.equals(leader())).toList();
    }

    long cpuNanos() {
        return nodes.stream().mapToLong(BrokerProcess::cpuNanos).sum();
    }

    /** Asks again, since the lead may have moved. */
    BrokerProcess findBraidLeader() throws IOException, InterruptedException {
        leader = awaitBraidLeader();
        return leader();
    }

    @Override
    public void close() throws IOException {
        for (BrokerProcess node : nodes) {
            node.close();
        }
        for (Folder folder : folders) {
            folder.close();
        }
    }

    private int awaitBraidLeader() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (true) {
            String view;
            try {
                view = nodes.get(0).get("/api/braid/v1/cluster/local");
            } catch (IOException hasNoDataYet) {
                view = hasNoDataYet.toString();
            }
            Matcher name = LEADER.matcher(view);
            if (name.find()
                    && Pattern.compile("\"follower\"").matcher(view).results().count() == 2) {
                return NAMES.indexOf(name.group(1));
            } else if (System.nanoTime() > deadline) {
                throw new IOException("the cluster has no leader with two followers: " + view);
            }
            Thread.sleep(100);
        }
    }

    /** Nodes that had failed to join would make a queue of one replica, and an unfair comparison. */
    private void requireThreeReplicas() throws IOException {
        for (Folder folder : folders) {
            try (var files = Files.find(folder.data(), 6, (file, attributes) -> file.endsWith("config"))) {
                boolean hasReplica = false;
                for (Path file : files.toList()) {
                    hasReplica |= new String(Files.readAllBytes(file), UTF_8).contains("_" + PerfTest.QUEUE);
                }
                if (!hasReplica) {
                    throw new IOException("a RabbitMQ node has no replica:\n" + Files.readString(folder.output()));
                }
            }
        }
    }

    private static String newSecret() {
        return UUID.randomUUID().toString();
    }
}
