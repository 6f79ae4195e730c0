package dev.braidmq.bench.amqp;

import static dev.braidmq.bench.amqp.AmqpRounds.NO_TARGET;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compares Braid with RabbitMQ. Each run has a new broker to itself, and the two take turns at going first. */
@Command(name = "amqp", description = "Run loads of AMQP 0-9-1 and 1.0 against Braid and RabbitMQ 4.2 in turn.")
public final class AmqpBench implements Callable<Integer> {
    /** A workload. The lean one is {@code braid perf}'s, that of AMQP 1.0 is our own, and the others are PerfTest's. */
    public enum Row {
        STANDARD("-qq -s 1000 -c 1000 -q 1000 -A 100"),
        SMALL("-s 16 -a"),
        SINGLE("-qq -s 1000 -c 1 -q 100"),
        LATENCY("-qq -s 1000 -c 100 -q 100 -r 5000"),
        LEAN("--size 16 --quorum"),
        AMQP10("");

        public final String arguments;

        Row(String arguments) {
            this.arguments = arguments;
        }
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(
            names = "--row",
            split = ",",
            description = "Run only these: standard, small, single, latency, lean, amqp10.")
    private Set<Row> rows = EnumSet.allOf(Row.class);

    @Option(names = "--rounds", description = "Runs of each broker.")
    private int rounds = 3;

    @Option(names = "--seconds", description = "Measured time in each run.")
    private int seconds = 8;

    @Option(
            names = "--warm-up",
            paramLabel = "<seconds>",
            description = "Seconds of load before measuring; three times as many for latency.")
    private int warmUpSeconds = 10;

    @Parameters(paramLabel = "ARGUMENT", description = "After --, PerfTest's arguments for a row of your own.")
    private List<String> arguments = new ArrayList<>();

    private final Report report = new Report();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path peers = Workspace.installPeer("rabbitmq");
        if (!arguments.isEmpty()) {
            AmqpRounds own = compare(perfTest(arguments, warmUpSeconds, peers), peers);
            own.rate(NO_TARGET);
            own.cpu(NO_TARGET);
            return report.exitCode();
        }
        for (Row row : rows) {
            judge(row, compare(loadOf(row, peers), peers));
            System.out.println();
        }
        return report.exitCode();
    }

    private static void judge(Row row, AmqpRounds results) {
        results.rate(
                switch (row) {
                    case STANDARD, SINGLE, AMQP10 -> 3;
                    case SMALL -> 2;
                    case LATENCY, LEAN -> NO_TARGET;
                });
        results.cpu(row == Row.STANDARD ? 6 : NO_TARGET);
        if (row == Row.LATENCY) {
            results.latency(5);
        } else if (row == Row.LEAN) {
            results.braidRate(1_000_000);
        }
    }

    /** A JVM compiles what has run often, so at the latency row's low rate PerfTest and Braid both warm up slowly. */
    private AmqpLoad loadOf(Row row, Path peers) {
        List<String> words = List.of(row.arguments.split(" ", -1));
        return switch (row) {
            case LEAN -> new BraidPerf(words, warmUpSeconds, seconds);
            case AMQP10 -> new Amqp10Load(warmUpSeconds, seconds);
            case LATENCY -> perfTest(words, 3 * warmUpSeconds, peers);
            case STANDARD, SMALL, SINGLE -> perfTest(words, warmUpSeconds, peers);
        };
    }

    private PerfTest perfTest(List<String> words, int unmeasuredSeconds, Path peers) {
        return new PerfTest(peers.resolve("perftest"), words, unmeasuredSeconds, seconds);
    }

    private AmqpRounds compare(AmqpLoad load, Path peers) throws IOException, InterruptedException {
        load.announce();
        List<AmqpRounds.Round> results = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            boolean braidFirst = round % 2 == 1;
            AmqpLoad.Result first = run(round, braidFirst, load, peers);
            AmqpLoad.Result second = run(round, !braidFirst, load, peers);
            results.add(braidFirst ? new AmqpRounds.Round(first, second) : new AmqpRounds.Round(second, first));
        }
        return new AmqpRounds(results, report);
    }

    private AmqpLoad.Result run(int round, boolean braid, AmqpLoad load, Path peers)
            throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = braid
                        ? BrokerProcess.braid(folder, "")
                        : BrokerProcess.rabbitMq(folder, peers.resolve("rabbitmq"))) {
            AmqpLoad.Result result = load.run(broker);
            Report.round(round, braid ? "Braid" : "RabbitMQ", result.messagesPerSecond(), result.cpuMicrosPerMessage());
            return result;
        }
    }
}
