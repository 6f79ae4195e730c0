package dev.braidmq.bench.redis;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares Braid with Redis, the two taking turns at going first, and holds a list that Redis would need 10 GB for. */
@Command(name = "redis", description = "Run redis-benchmark against Braid and Redis, and fill a list on a 256 MB heap.")
public final class RedisBench implements Callable<Integer> {
    enum Part {
        RATES,
        LIST
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--part", split = ",", description = "Run only these: rates, list.")
    private Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(names = "--rounds", description = "Runs of each broker.")
    private int rounds = 3;

    @Option(names = "--requests", description = "Requests for each command; eight times as many when pipelined.")
    private int requests = 150_000;

    @Option(names = "--count", description = "Items of 1 kB in the list. The default needs 12 GB of disk.")
    private long count = 10_000_000;

    private final Report report = new Report();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (parts.contains(Part.RATES)) {
            compareRates();
        }
        if (parts.contains(Part.LIST)) {
            try (Folder folder = workspace.newFolder()) {
                new LongList(folder, count, report).measure();
            }
        }
        return report.exitCode();
    }

    private void compareRates() throws IOException, InterruptedException {
        System.out.println(RedisBenchmark.serverVersion());
        List<Map<String, Double>> braid = new ArrayList<>();
        List<Map<String, Double>> redis = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            for (boolean isBraid : round % 2 == 1 ? List.of(true, false) : List.of(false, true)) {
                (isBraid ? braid : redis).add(run(round, isBraid));
            }
        }
        System.out.println("\nMedians of the rounds, with the range of each ratio");
        for (String workload : braid.get(0).keySet()) {
            double[] ours = rates(braid, workload);
            double[] theirs = rates(redis, workload);
            Samples ratio = new Samples(IntStream.range(0, rounds).mapToDouble(i -> ours[i] / theirs[i]));
            report.note(workload + ", Braid", new Samples(Arrays.stream(ours)).median(), "/s");
            report.note(workload + ", Redis", new Samples(Arrays.stream(theirs)).median(), "/s");
            report.atLeast(workload + ", Braid / Redis (" + ratio.spread() + ")", ratio.median(), 1.2, "x");
        }
    }

    private Map<String, Double> run(int round, boolean isBraid) throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = isBraid
                        ? BrokerProcess.braid(folder, "")
                        : BrokerProcess.redis(folder, Path.of("redis-server"))) {
            Map<String, Double> rates = new RedisBenchmark(broker, requests).run();
            rates.forEach((workload, rate) ->
                    report.note("round " + round + "  " + (isBraid ? "Braid" : "Redis") + "  " + workload, rate, "/s"));
            return rates;
        }
    }

    private static double[] rates(List<Map<String, Double>> results, String workload) {
        return results.stream()
                .mapToDouble(rates -> Objects.requireNonNull(rates.get(workload)))
                .toArray();
    }
}
