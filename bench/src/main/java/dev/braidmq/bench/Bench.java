package dev.braidmq.bench;

import dev.braidmq.bench.amqp.AmqpBench;
import dev.braidmq.bench.amqp.ScalingBench;
import dev.braidmq.bench.cluster.ClusterBench;
import dev.braidmq.bench.jobs.JobsBench;
import dev.braidmq.bench.keys.KeysBench;
import dev.braidmq.bench.neighbours.NeighboursBench;
import dev.braidmq.bench.nsq.NsqBench;
import dev.braidmq.bench.redis.RedisBench;
import dev.braidmq.bench.rocketmq.RocketMqBench;
import dev.braidmq.bench.soak.SoakBench;
import dev.braidmq.bench.storage.BacklogBench;
import dev.braidmq.bench.storage.DelaysBench;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code bench/run}. */
@Command(
        name = "bench/run",
        description = "With no command, compare Braid with each peer in turn, which takes half an hour.",
        subcommands = {
            AmqpBench.class,
            BacklogBench.class,
            ClusterBench.class,
            DelaysBench.class,
            JobsBench.class,
            KeysBench.class,
            NeighboursBench.class,
            NsqBench.class,
            RedisBench.class,
            RocketMqBench.class,
            ScalingBench.class,
            SoakBench.class,
            StartupBench.class
        },
        scope = ScopeType.INHERIT,
        usageHelpWidth = 100,
        showDefaultValues = true,
        exitCodeOnExecutionException = 2,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:Every target was met.", "1:A target was missed.", "2:The benchmark could not finish."})
public final class Bench implements Callable<Integer> {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Bench() {}

    public static void main(String[] args) {
        System.exit(run(args));
    }

    @Override
    public Integer call() {
        return IntStream.of(run("amqp"), run("redis", "--part=rates"), run("nsq"), run("rocketmq"))
                .max()
                .orElseThrow();
    }

    private static int run(String... args) {
        return new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args);
    }
}
