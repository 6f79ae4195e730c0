package dev.braidmq.bench.cluster;

import dev.braidmq.bench.amqp.AmqpBench;
import dev.braidmq.bench.amqp.AmqpLoad;
import dev.braidmq.bench.amqp.AmqpRounds;
import dev.braidmq.bench.amqp.PerfTest;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares three nodes of Braid with three of RabbitMQ, and times Braid's failover after each of its runs. */
@Command(name = "cluster", description = "Run PerfTest against three nodes of Braid and of RabbitMQ; kill the leader.")
public final class ClusterBench implements Callable<Integer> {
    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--rounds", description = "Runs of each broker.")
    private int rounds = 3;

    @Option(names = "--seconds", description = "Measured time in each run.")
    private int seconds = 12;

    @Option(names = "--warm-up", paramLabel = "<seconds>", description = "Seconds of load before measuring.")
    private int warmUpSeconds = 15;

    private final DoubleStream.Builder failovers = DoubleStream.builder();

    @Override
    public Integer call() throws IOException, InterruptedException, TimeoutException {
        Path peers = Workspace.installPeer("rabbitmq");
        List<String> workload = List.of(AmqpBench.Row.STANDARD.arguments.split(" ", -1));
        PerfTest perfTest = new PerfTest(peers.resolve("perftest"), workload, warmUpSeconds, seconds);
        perfTest.announce();

        List<AmqpRounds.Round> results = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            boolean braidFirst = round % 2 == 1;
            AmqpLoad.Result first = run(round, braidFirst, perfTest, peers);
            AmqpLoad.Result second = run(round, !braidFirst, perfTest, peers);
            results.add(braidFirst ? new AmqpRounds.Round(first, second) : new AmqpRounds.Round(second, first));
        }
        Report report = new Report();
        AmqpRounds summary = new AmqpRounds(results, report);
        summary.rate(2);
        summary.cpu(AmqpRounds.NO_TARGET);
        Samples gaps = new Samples(failovers.build());
        report.atMost("slowest failover (" + gaps.spread() + ")", gaps.max(), 5, "s");
        return report.exitCode();
    }

    private AmqpLoad.Result run(int round, boolean braid, PerfTest perfTest, Path peers)
            throws IOException, InterruptedException, TimeoutException {
        try (LocalCluster cluster =
                braid ? LocalCluster.braid(workspace) : LocalCluster.rabbitMq(workspace, peers.resolve("rabbitmq"))) {
            AmqpLoad.Result result = perfTest.run(cluster.leader(), cluster::cpuNanos);
            Report.round(round, braid ? "Braid" : "RabbitMQ", result.messagesPerSecond(), result.cpuMicrosPerMessage());
            if (braid) {
                failovers.add(FailoverProbe.run(cluster));
            }
            return result;
        }
    }
}
