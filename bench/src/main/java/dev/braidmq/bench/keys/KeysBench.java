package dev.braidmq.bench.keys;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The figures for keys. Each part has a broker of its own. The targets are set for the default sizes. */
@Command(name = "keys", description = "Measure order-by, fair-by and dedup-window on a 256 MB heap.")
public final class KeysBench implements Callable<Integer> {
    enum Part {
        BLOCKED,
        CONSUMERS,
        RATES
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--part", split = ",", description = "Run only these: blocked, consumers, rates.")
    private Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(names = "--count", description = "Messages in the part called blocked. A tenth have the blocked key.")
    private int count = 10_000_000;

    @Option(names = "--keys", description = "Keys of the other messages in that part.")
    private int keys = 1_000_000;

    @Option(names = "--behind", description = "The most to drain of the blocked key once it is free, at a sync each.")
    private int behind = 1_000_000;

    @Option(names = "--prefetch", description = "Of each consumer in the part called consumers.")
    private int prefetch = 4;

    @Option(names = "--consumers", description = "Consumers to compare with one, in the part called consumers.")
    private int consumers = 64;

    @Option(names = "--seconds", description = "For about how long each of those two runs lasts.")
    private int seconds = 10;

    @Option(names = "--rate-count", description = "Messages in each backlog of the part called rates.")
    private int rateCount = 200_000;

    @Option(names = "--rounds", description = "Rounds of that part, after one to warm up.")
    private int rounds = 3;

    @Option(names = "--size", description = "Bytes in a body, from 8.")
    private int bodyBytes = 100;

    @Override
    public Integer call() throws Exception {
        if (count < 20
                || bodyBytes < 8
                || IntStream.of(keys, behind, prefetch, consumers, seconds, rateCount, rounds)
                        .anyMatch(number -> number < 1)) {
            throw new IllegalArgumentException("give a --count from 20, a --size from 8, and other numbers from 1");
        }
        Report report = new Report();
        for (Part part : EnumSet.copyOf(parts)) {
            try (Folder folder = workspace.newFolder();
                    BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP)) {
                switch (part) {
                    case BLOCKED -> new BlockedKey(broker, report, bodyBytes).measure(count, keys, behind);
                    case CONSUMERS -> new SlowHandlers(broker, report, bodyBytes, prefetch).measure(consumers, seconds);
                    case RATES -> new SettingRates(broker, report, bodyBytes).measure(rateCount, rounds);
                }
            }
        }
        return report.exitCode();
    }
}
