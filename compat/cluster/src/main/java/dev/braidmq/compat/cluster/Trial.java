package dev.braidmq.compat.cluster;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.braidmq.compat.cluster.Checker.Anomaly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One run: faults or an upgrade under load, then each node's own data, then the verdict. A failure leaves its folder behind. */
@Command(name = "compat/cluster/run", mixinStandardHelpOptions = true)
public final class Trial implements Callable<Integer> {
    @Option(names = "--braid", description = "The braid command.")
    private Path braid = Path.of("bin/braid");

    @Option(names = "--dir", description = "Where to make the folder for data, logs and the history.")
    private Path parent = Path.of("target");

    @Option(names = "--faults", description = "How many. The default is one of each kind.")
    private int faultCount = Fault.quickOnes().size();

    @Option(names = "--restarts", description = "How many nodes to restart first, under RocketMQ's clients: up to 3.")
    private int restarts;

    @Option(names = "--leases", description = "First kill the leader under RocketMQ's gRPC clients.")
    private boolean leases;

    @Option(names = "--only", split = ",", description = "Faults to take in turn: ${COMPLETION-CANDIDATES}.")
    private List<Fault> only = new ArrayList<>();

    @Option(names = "--seconds", description = "Begin no fault after so long.")
    private int seconds = Integer.MAX_VALUE;

    @Option(names = "--seed", description = "Repeats a run's faults, though not its timing.")
    private long seed = new Random().nextInt(1_000_000);

    @Option(
            names = "--upgrade-from",
            description = "The braid command of format 1, to upgrade from in place of faults.")
    private @Nullable Path earlier;

    private Trial() {}

    public static void main(String[] args) {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Trial()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Path folder = Files.createTempDirectory(Files.createDirectories(parent.toAbsolutePath()), "run-");
        System.setProperty("rocketmq.log.root", folder.resolve("rocketmq").toString());
        System.setProperty("rocketmq.log.level", "error");
        System.out.println("--seed " + seed + ", in " + folder);
        if (restarts > 0) {
            new RollingRestart(new Cluster(braid, Files.createDirectory(folder.resolve("restart")))).run(restarts);
        }
        if (leases) {
            new LeaseFailover(new Cluster(braid, Files.createDirectory(folder.resolve("leases")))).run();
        }
        if (faultCount == 0) {
            Node.delete(folder);
            return 0;
        }
        Cluster cluster = new Cluster(earlier == null ? braid : earlier, folder);
        cluster.skipDrainOf(braid);
        Load load = new Load(cluster, earlier == null);
        Map<Anomaly, List<String>> findings;
        try {
            cluster.start();
            load.start();
            load.awaitProgress(cluster.nodes);
            if (earlier == null) {
                inflictFaults(cluster, load);
            } else {
                new Upgrade(cluster, load, earlier, braid).run();
            }
            load.finish();
            List<Holdings> holdings = readEachAlone(cluster, load);
            findings = Checker.check(load.history.operations(), load.history.isolations(), holdings);
        } catch (Exception e) {
            describe(cluster, load);
            throw e;
        } finally {
            cluster.close();
            load.history.writeTo(folder.resolve("history"));
        }
        summarise(load.history.operations(), findings);
        if (findings.isEmpty()) {
            Node.delete(folder);
        }
        return findings.isEmpty() ? 0 : 1;
    }

    private void inflictFaults(Cluster cluster, Load load) throws Exception {
        Random random = new Random(seed);
        List<Fault> dealt = Fault.deal(faultCount, random);
        Saboteur saboteur = new Saboteur(cluster, load, random);
        List<Fault> done = new ArrayList<>();
        long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        do {
            Fault fault = only.isEmpty() ? dealt.get(done.size()) : only.get(done.size() % only.size());
            done.add(fault);
            long startNanos = load.history.nowNanos();
            System.out.printf("%4d  %tT  %-22s", done.size(), LocalTime.now(ZoneId.systemDefault()), fault);
            saboteur.inflict(fault);
            System.out.printf(" %5.1f s%n", (load.history.nowNanos() - startNanos) / 1e9);
        } while (done.size() < faultCount && System.nanoTime() - endNanos < 0);
        System.out.println(
                done.size() + " faults: " + done.stream().collect(groupingBy(identity(), TreeMap::new, counting())));
    }

    private static List<Holdings> readEachAlone(Cluster cluster, Load load) throws Exception {
        List<Node.Status> last = cluster.awaitRest();
        long copies = 0;
        for (Node node : cluster.nodes) {
            node.stop();
            copies += node.output().stream()
                    .filter(line -> line.contains("Copied the data"))
                    .count();
        }
        System.out.println("term " + last.get(0).term() + ", " + copies + " copies of a whole store");
        for (Node node : cluster.nodes) {
            node.startAlone();
        }
        List<Holdings> holdings = new ArrayList<>();
        for (Node node : cluster.nodes) {
            Node.Status status = last.get(holdings.size());
            cluster.await(node + " to serve alone", node::isReady);
            holdings.add(load.read(node, status.logAddress() + "/" + status.logChecksum()));
        }
        return holdings;
    }

    private static void describe(Cluster cluster, Load load) throws IOException {
        System.out.println();
        load.workers().forEach(System.out::println);
        for (Node node : cluster.nodes) {
            List<String> lines = node.output();
            lines.subList(Math.max(0, lines.size() - 15), lines.size())
                    .forEach(line -> System.out.println(node + ": " + line));
        }
    }

    private static void summarise(List<Operation> operations, Map<Anomaly, List<String>> findings) {
        operations.stream()
                .collect(groupingBy(
                        each -> each.protocol() + " " + each.kind() + (each.answered() ? "" : ", unanswered"),
                        TreeMap::new,
                        counting()))
                .forEach((what, count) -> System.out.printf("%-30s %,9d%n", what, count));
        for (Anomaly anomaly : Anomaly.values()) {
            List<String> cases = findings.getOrDefault(anomaly, List.of());
            System.out.printf("%-30s %,9d%n", anomaly, cases.size());
            cases.stream().limit(10).forEach(each -> System.out.println("    " + each));
        }
        System.out.println((Anomaly.values().length - findings.size()) + " passed, " + findings.size() + " failed");
    }
}
