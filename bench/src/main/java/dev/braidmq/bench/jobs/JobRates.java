package dev.braidmq.bench.jobs;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/** Compares BullMQ on Braid and on Redis, the two taking turns at going first. */
record JobRates(Workspace workspace, int count, int warmUps, int concurrency, Report report) {
    private static final int PATIENCE_MILLIS = 60_000;

    private record Run(Lap adding, Lap finishing) {}

    void compare(int rounds) throws IOException, InterruptedException {
        Path redisServer = Workspace.installPeer("redis").resolve("redis/bin/redis-server");
        new ProcessBuilder(redisServer.toString(), "--version")
                .inheritIO()
                .start()
                .waitFor();
        List<Run> braid = new ArrayList<>();
        List<Run> redis = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            for (boolean isBraid : round % 2 == 1 ? List.of(true, false) : List.of(false, true)) {
                try (Folder folder = workspace.newFolder();
                        BrokerProcess broker =
                                isBraid ? BrokerProcess.braid(folder, "") : BrokerProcess.redis(folder, redisServer)) {
                    Run run = warmUpAndRun(broker);
                    String name = "round " + round + (isBraid ? "  Braid" : "  Redis");
                    run.adding().print(name + "  adding");
                    run.finishing().print(name + "  finishing");
                    (isBraid ? braid : redis).add(run);
                }
            }
        }
        System.out.println("\nMedians of the rounds, with the range of each ratio");
        judge("adding", braid, redis, Run::adding);
        judge("finishing", braid, redis, Run::finishing);
    }

    private Run warmUpAndRun(BrokerProcess broker) throws IOException, InterruptedException {
        try (JobDriver driver = JobDriver.bullMq(concurrency);
                Jedis jedis = new Jedis("127.0.0.1", broker.address("redis").getPort(), PATIENCE_MILLIS)) {
            for (int i = 0; i < warmUps; i++) {
                run(broker, driver);
                jedis.flushAll();
            }
            return run(broker, driver);
        }
    }

    private Run run(BrokerProcess broker, JobDriver driver) throws IOException {
        driver.connect(broker, count);
        Lap adding = Lap.measure(broker, () -> {
            driver.add(0, count, 0);
            return count;
        });
        Lap finishing = Lap.measure(broker, () -> driver.finish(count));
        long results = driver.results();
        if (results != count) {
            throw new IOException("the broker kept " + results + " results of " + count);
        }
        driver.disconnect();
        return new Run(adding, finishing);
    }

    private void judge(String what, List<Run> braid, List<Run> redis, Function<Run, Lap> part) {
        List<Lap> ours = braid.stream().map(part).toList();
        List<Lap> theirs = redis.stream().map(part).toList();
        report.note(what + ", Braid", median(ours, Lap::jobsPerSecond), "jobs/s");
        report.note(what + ", Redis", median(theirs, Lap::jobsPerSecond), "jobs/s");
        report.note(what + ", Braid's CPU per job", median(ours, Lap::cpuMicrosPerJob), "us");
        report.note(what + ", Redis's CPU per job", median(theirs, Lap::cpuMicrosPerJob), "us");
        Samples ratio = new Samples(IntStream.range(0, ours.size())
                .mapToDouble(i -> ours.get(i).jobsPerSecond() / theirs.get(i).jobsPerSecond()));
        report.atLeast(what + ", Braid / Redis (" + ratio.spread() + ")", ratio.median(), 1, "x");
    }

    private static double median(List<Lap> laps, ToDoubleFunction<Lap> figure) {
        return new Samples(laps.stream().mapToDouble(figure)).median();
    }
}
