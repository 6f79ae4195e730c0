package dev.braidmq.bench.nsq;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Braid's rate through NSQ's protocol with every batch synced, beside nsqd's from memory, and what channels cost. */
@Command(name = "nsq", description = "Publish and finish NSQ messages; nsqd takes turns with Braid if it is on PATH.")
public final class NsqBench implements Callable<Integer> {
    /** 1.3 times what nsqd has done on two such cores. */
    private static final int TARGET_MESSAGES_PER_SECOND = 286_000 * 13 / 10;

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--rounds", description = "Runs of each broker.")
    private int rounds = 3;

    @Option(names = "--count", description = "Measured messages in each run.")
    private int count = 5_000_000;

    @Option(names = "--warm-up", paramLabel = "<count>", description = "Messages before measuring.")
    private int warmUpCount = 2_000_000;

    // Beyond 10,000 waiting messages nsqd would leave its memory for its much slower disk queue.
    @Option(names = "--in-flight", description = "Batches that are unanswered or have yet to reach a consumer.")
    private int batchesInFlight = 40;

    @Option(names = "--log-count", description = "Messages in each run that weighs the log, to the last whole segment.")
    private int logCount = 2_000_000;

    private record Result(double messagesPerSecond, double cpuMicrosPerMessage) {}

    private final Report report = new Report();

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.out.printf(
                Locale.ROOT,
                "%,d messages of %d bytes after %,d of warm-up, MPUB of %d, %d batches in flight, RDY %d, on %d cores%n",
                count,
                NsqSocket.BODY_BYTES,
                warmUpCount,
                NsqLoad.BATCH_MESSAGES,
                batchesInFlight,
                NsqLoad.READY,
                Runtime.getRuntime().availableProcessors());
        Optional<Path> program = findNsqd();
        List<Result> braid = new ArrayList<>();
        List<Result> nsqd = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            if (program.isPresent() && round % 2 == 0) {
                nsqd.add(run(round, program.get()));
            }
            braid.add(run(round, null));
            if (program.isPresent() && round % 2 == 1) {
                nsqd.add(run(round, program.get()));
            }
        }

        System.out.println("\nMedians of the rounds");
        report.atLeast("Braid, synced", medianRate(braid), TARGET_MESSAGES_PER_SECOND, "msg/s");
        report.note("Braid, CPU per message", medianCpu(braid), "us");
        if (program.isPresent()) {
            compare(braid, nsqd);
        } else {
            System.out.println("nsqd is not on PATH, so it was not compared");
        }

        double one = logBytesPerMessage(1);
        double ten = logBytesPerMessage(10);
        report.note("log per message, one channel", one, "B");
        report.note("log per message, ten channels", ten, "B");
        report.atMost("log, ten channels / one", ten / one, 1.2, "x");
        return report.exitCode();
    }

    /** Runs Braid unless it is given an nsqd. */
    private Result run(int round, @Nullable Path nsqd) throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker =
                        nsqd == null ? BrokerProcess.braid(folder, "") : BrokerProcess.nsqd(folder, nsqd);
                NsqLoad load = new NsqLoad(broker.address("nsq"), 1, batchesInFlight)) {
            load.transfer(warmUpCount);
            long cpuBefore = broker.cpuNanos();
            long start = System.nanoTime();
            int sent = load.transfer(count);
            load.finish();
            Result result = new Result(
                    sent * 1e9 / (double) (System.nanoTime() - start),
                    (double) (broker.cpuNanos() - cpuBefore) / 1e3 / sent);
            Report.round(round, nsqd == null ? "Braid" : "nsqd", result.messagesPerSecond, result.cpuMicrosPerMessage);
            return result;
        }
    }

    private void compare(List<Result> braid, List<Result> nsqd) {
        report.note("nsqd, from memory", medianRate(nsqd), "msg/s");
        report.note("nsqd, CPU per message", medianCpu(nsqd), "us");
        Samples ratio = new Samples(IntStream.range(0, rounds)
                .mapToDouble(round -> braid.get(round).messagesPerSecond / nsqd.get(round).messagesPerSecond));
        report.atLeast("rate, Braid / nsqd (" + ratio.spread() + ")", ratio.median(), 1.3, "x");
    }

    private double logBytesPerMessage(int channels) throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = BrokerProcess.braid(folder, "");
                NsqLoad load = new NsqLoad(broker.address("nsq"), channels, batchesInFlight)) {
            long before = folder.newestSegmentAddress();
            int sent = load.transfer(logCount);
            load.finish();
            long grownBytes = folder.newestSegmentAddress() - before;
            if (grownBytes == 0) {
                throw new IOException("the log did not fill a segment; pass a larger --log-count");
            }
            return (double) grownBytes / sent;
        }
    }

    private static double medianRate(List<Result> results) {
        return new Samples(results.stream().mapToDouble(Result::messagesPerSecond)).median();
    }

    private static double medianCpu(List<Result> results) {
        return new Samples(results.stream().mapToDouble(Result::cpuMicrosPerMessage)).median();
    }

    private static Optional<Path> findNsqd() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, "nsqd").toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }
}
