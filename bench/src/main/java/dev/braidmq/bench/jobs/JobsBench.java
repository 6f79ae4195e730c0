package dev.braidmq.bench.jobs;

import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Job libraries that keep a hash for each job: their speed beside Redis's, and backlogs far larger than the heap. */
@Command(
        name = "jobs",
        description = "Run BullMQ against Braid and Redis, and hold BullMQ's and RQ's jobs on a 256 MB heap.")
public final class JobsBench implements Callable<Integer> {
    enum Part {
        RATES,
        BULLMQ,
        RQ
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--part", split = ",", description = "Run only these: rates, bullmq, rq.")
    private Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(names = "--rounds", description = "Runs of each broker in the part called rates.")
    private int rounds = 3;

    @Option(names = "--jobs", description = "Jobs in each of those runs.")
    private int jobs = 100_000;

    @Option(names = "--warm-ups", description = "Runs of that size before each one that counts.")
    private int warmUps = 1;

    @Option(names = "--concurrency", description = "Jobs that BullMQ's worker runs at once.")
    private int concurrency = 100;

    @Option(names = "--count", description = "Jobs of 1 kB in BullMQ's backlog. The default needs 30 GB of disk.")
    private long count = 10_000_000;

    @Option(names = "--rq-count", description = "Jobs of 1 kB in RQ's backlog.")
    private long rqCount = 1_000_000;

    @Option(names = "--rq-workers", description = "RQ's worker processes.")
    private int rqWorkers = 4;

    private final Report report = new Report();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (parts.contains(Part.RATES)) {
            new JobRates(workspace, jobs, warmUps, concurrency, report).compare(rounds);
        }
        if (parts.contains(Part.BULLMQ)) {
            measureBacklog(JobDriver.bullMq(concurrency), count);
        }
        if (parts.contains(Part.RQ)) {
            measureBacklog(JobDriver.rq(rqWorkers), rqCount);
        }
        return report.exitCode();
    }

    private void measureBacklog(JobDriver driver, long size) throws IOException, InterruptedException {
        try (driver;
                Folder folder = workspace.newFolder()) {
            new JobBacklog(folder, driver, size, report).measure();
        }
    }
}
