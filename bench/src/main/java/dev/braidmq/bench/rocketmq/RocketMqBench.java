package dev.braidmq.bench.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.braidmq.bench.harness.Bodies;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares Braid with RocketMQ, which runs both with and without syncing. They take turns at going first. */
@Command(name = "rocketmq", description = "Run RocketMQ's clients against Braid and RocketMQ 5.5 in turn.")
public final class RocketMqBench implements Callable<Integer> {
    /** The most sends that are unanswered at once. */
    static final int WINDOW = 256;

    enum Workload {
        SYNCHRONOUS(16, "16 synchronous senders"),
        ASYNCHRONOUS(1, "1 asynchronous sender");

        final int senders;
        private final String label;

        Workload(int senders, String label) {
            this.senders = senders;
            this.label = label;
        }
    }

    private enum Part {
        REMOTING(12),
        /** On two cores, the compilers of client and broker are busy with gRPC's code for about a minute. */
        GRPC(60);

        final int warmUpSeconds;

        Part(int warmUpSeconds) {
            this.warmUpSeconds = warmUpSeconds;
        }
    }

    private enum Contender {
        BRAID("Braid"),
        SYNC_FLUSH("RocketMQ with SYNC_FLUSH"),
        ASYNC_FLUSH("RocketMQ with ASYNC_FLUSH");

        private final String label;

        Contender(String label) {
            this.label = label;
        }
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--only", description = "The clients to run, if not all: ${COMPLETION-CANDIDATES}.")
    private List<Part> parts = new ArrayList<>(List.of(Part.values()));

    @Option(names = "--rounds", description = "Runs of each broker.")
    private int rounds = 3;

    @Option(names = "--seconds", description = "Measured time for each workload in a run.")
    private int seconds = 10;

    @Option(
            names = "--warm-up",
            paramLabel = "<seconds>",
            description = "Seconds of each workload before measuring: 12, or 60 for gRPC.")
    private Optional<Integer> warmUpSeconds = Optional.empty();

    private record Setup(Part part, String peerClasspath, String loadClasspath) {
        boolean isGrpc() {
            return part == Part.GRPC;
        }
    }

    private record Count(long nanos, long sent, long received, long refused, long cpuNanos) {}

    private record Result(
            Contender contender,
            Workload workload,
            double messagesPerSecond,
            double cpuMicrosPerMessage,
            long refused) {}

    private final Report report = new Report();
    private final List<Result> results = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        for (Part part : parts) {
            results.clear();
            System.out.printf(
                    "%nBodies of %d bytes and a push consumer: %d s after %d s of warm-up, on %d cores%n",
                    Bodies.BYTES,
                    seconds,
                    warmUpSeconds.orElse(part.warmUpSeconds),
                    Runtime.getRuntime().availableProcessors());
            if (part == Part.GRPC) {
                compareGrpc();
            } else {
                compareRemoting();
            }
        }
        return report.exitCode();
    }

    private void compareRemoting() throws IOException, InterruptedException {
        String classpath = classpathOf(Workspace.installPeer("rocketmq").resolve("rocketmq"));
        System.out.printf("Each run gives %s, then %s%n", Workload.SYNCHRONOUS.label, Workload.ASYNCHRONOUS.label);
        takeTurns(List.of(Contender.values()), new Setup(Part.REMOTING, classpath, classpath));
        compare(Workload.SYNCHRONOUS, Contender.SYNC_FLUSH, 2);
        compare(Workload.ASYNCHRONOUS, Contender.SYNC_FLUSH, 1);
        compare(Workload.ASYNCHRONOUS, Contender.ASYNC_FLUSH, 1.3);
    }

    private void compareGrpc() throws IOException, InterruptedException {
        Path peers = Workspace.installPeer("rocketmq-grpc");
        Path proxy = peers.resolve("rocketmq-proxy");
        // The client comes first, since the proxy brings classes of the same names.
        Setup setup =
                new Setup(Part.GRPC, classpathOf(proxy), classpathOf(peers.resolve("rocketmq-client-java"), proxy));
        System.out.println("The gRPC client, with TLS. RocketMQ's broker runs inside its proxy.");
        takeTurns(List.of(Contender.BRAID, Contender.SYNC_FLUSH), setup);
        compare(Workload.SYNCHRONOUS, Contender.SYNC_FLUSH, 2);
    }

    private static String classpathOf(Path... folders) {
        return Workspace.ROOT.resolve("bench/target/classes")
                + Stream.of(folders)
                        .map(jars -> File.pathSeparator + jars + "/*")
                        .collect(joining());
    }

    private void takeTurns(List<Contender> contenders, Setup setup) throws IOException, InterruptedException {
        List<Contender> order = new ArrayList<>(contenders);
        for (int round = 1; round <= rounds; round++) {
            for (Contender contender : order) {
                run(round, contender, setup);
            }
            Collections.rotate(order, 1);
        }
    }

    private static BrokerProcess start(Contender contender, Folder folder, Setup setup)
            throws IOException, InterruptedException {
        if (contender != Contender.BRAID) {
            return BrokerProcess.rocketMq(folder, setup.peerClasspath, contender.name(), setup.isGrpc());
        }
        return setup.isGrpc() ? BrokerProcess.braidWithGrpc(folder) : BrokerProcess.braid(folder, "");
    }

    private void run(int round, Contender contender, Setup setup) throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = start(contender, folder, setup)) {
            List<Count> counts = load(broker, folder, setup);
            for (Workload workload : setup.isGrpc() ? List.of(Workload.SYNCHRONOUS) : List.of(Workload.values())) {
                Count first = counts.remove(0);
                Count last = counts.remove(0);
                long messages = Math.min(last.sent - first.sent, last.received - first.received);
                Result result = new Result(
                        contender,
                        workload,
                        (double) messages * 1e9 / (double) (last.nanos - first.nanos),
                        (double) (last.cpuNanos - first.cpuNanos) / 1e3 / (double) messages,
                        last.refused - first.refused);
                Report.round(round, contender.label, result.messagesPerSecond, result.cpuMicrosPerMessage);
                results.add(result);
            }
        }
    }

    /** Reads the broker's CPU time at each of the load's counts, so that both cover one span. */
    private List<Count> load(BrokerProcess broker, Folder folder, Setup setup)
            throws IOException, InterruptedException {
        String nameServer = "127.0.0.1:" + broker.address("rocketmq").getPort();
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx1g",
                        "-Duser.home=" + folder.path(),
                        "-Drmq.logback.configurationFile=rmq.client.logback.xml",
                        "-Drocketmq.namesrv.addr=" + nameServer,
                        "-cp",
                        setup.loadClasspath,
                        // By name, since this process lacks the client's classes.
                        "dev.braidmq.bench.rocketmq." + (setup.isGrpc() ? "RocketMqGrpcLoad" : "RocketMqLoad"),
                        nameServer,
                        String.valueOf(warmUpSeconds.orElse(setup.part.warmUpSeconds)),
                        String.valueOf(seconds),
                        setup.isGrpc()
                                ? "127.0.0.1:" + broker.address("rocketmq-grpc").getPort()
                                : "")
                .redirectErrorStream(true)
                .start();
        List<Count> counts = new ArrayList<>();
        StringBuilder output = new StringBuilder();
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                output.append(line).append('\n');
                if (line.startsWith("count ")) {
                    long[] numbers = Stream.of(line.split(" ", -1))
                            .skip(1)
                            .mapToLong(Long::parseLong)
                            .toArray();
                    counts.add(new Count(numbers[0], numbers[1], numbers[2], numbers[3], broker.cpuNanos()));
                }
            }
        }
        if (process.waitFor() != 0) {
            throw new IOException("the load failed:\n" + output);
        }
        return counts;
    }

    private void compare(Workload workload, Contender peer, double target) {
        System.out.printf(
                "%nMedians of the rounds with %s against %s, and the range of the ratio%n", workload.label, peer.label);
        List<Result> braid = only(Contender.BRAID, workload);
        List<Result> rocketMq = only(peer, workload);
        report.note("Braid", median(braid, Result::messagesPerSecond), "msg/s");
        report.note("RocketMQ", median(rocketMq, Result::messagesPerSecond), "msg/s");
        report.note("Braid, CPU per message", median(braid, Result::cpuMicrosPerMessage), "us");
        report.note("RocketMQ, CPU per message", median(rocketMq, Result::cpuMicrosPerMessage), "us");
        report.exactly("Braid, sends refused in all", refused(braid), 0);
        report.note("RocketMQ, sends refused in all", (double) refused(rocketMq), "");
        Samples ratio = new Samples(IntStream.range(0, rounds)
                .mapToDouble(round -> braid.get(round).messagesPerSecond / rocketMq.get(round).messagesPerSecond));
        report.atLeast("rate, Braid / RocketMQ (" + ratio.spread() + ")", ratio.median(), target, "x");
    }

    private List<Result> only(Contender contender, Workload workload) {
        return results.stream()
                .filter(result -> result.contender == contender && result.workload == workload)
                .toList();
    }

    private static double median(List<Result> results, ToDoubleFunction<Result> figure) {
        return new Samples(results.stream().mapToDouble(figure)).median();
    }

    private static long refused(List<Result> results) {
        return results.stream().mapToLong(Result::refused).sum();
    }
}
