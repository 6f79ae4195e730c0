package dev.braidmq.bench.jobs;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.util.Locale;

/** A backlog of one library's jobs on a small heap, through its life: added, recovered after a kill -9, and finished. */
final class JobBacklog {
    private static final int LAPS = 10;
    private static final int DELAY_EVERY = 10;
    private static final int MAX_RSS_MEGABYTES = 500;

    private final Folder folder;
    private final JobDriver driver;
    private final long count;
    private final Report report;
    private long done;

    JobBacklog(Folder folder, JobDriver driver, long count, Report report) {
        this.folder = folder;
        this.driver = driver;
        this.count = count;
        this.report = report;
    }

    void measure() throws IOException, InterruptedException {
        System.out.printf(Locale.ROOT, "%nA backlog of %,d jobs of %s%n", count, driver.library());
        try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP)) {
            driver.connect(broker, count);
            runLaps(broker, "added", end -> {
                driver.add(done, end, DELAY_EVERY);
                return end;
            });
            driver.disconnect();
        }
        report.note("data folder when full", folder.dataBytes() / 1e6, "MB");
        long killedNanos = System.nanoTime();
        try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP)) {
            driver.connect(broker, count);
            driver.take();
            report.atMost("first job given out after a kill -9", (System.nanoTime() - killedNanos) / 1e9, 5, "s");
            done = driver.finish(1);
            report.atMost("first job finished after a kill -9", (System.nanoTime() - killedNanos) / 1e9, 5, "s");
            runLaps(broker, "finished", driver::finish);
            report.exactly("results kept", driver.results(), count);
            report.note("data folder with the results", folder.dataBytes() / 1e6, "MB");
            driver.disconnect();
        }
    }

    private interface Step {
        /** Goes on until at least this many jobs are done, and returns how many are. */
        long reach(long end) throws IOException;
    }

    private void runLaps(BrokerProcess broker, String verb, Step step) throws IOException {
        Lap[] laps = new Lap[LAPS];
        for (int lap = 0; lap < LAPS; lap++) {
            long before = done;
            long end = count * (lap + 1) / LAPS;
            laps[lap] = Lap.measure(broker, () -> {
                done = step.reach(end);
                return done - before;
            });
            laps[lap].print(verb + ", tenth " + (lap + 1));
        }
        report.atLeast(
                verb + ", last tenth / first", laps[LAPS - 1].jobsPerSecond() / laps[0].jobsPerSecond(), 0.5, "x");
        report.under("peak RSS while jobs were " + verb, broker.peakRssBytes() / 1e6, MAX_RSS_MEGABYTES, "MB");
    }
}
