package dev.braidmq.bench.storage;

import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The storage figures. The parts that need the one big backlog share it. */
@Command(name = "backlog", description = "Measure huge backlogs on a 256 MB heap. The full run needs 12 GB of disk.")
public final class BacklogBench implements Callable<Integer> {
    enum Part {
        FILL,
        RESTART,
        COLD,
        RECLAIM,
        QUEUES
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--count", description = "Messages of 1 kB in the backlog. The targets are set for the default.")
    private long count = 10_000_000;

    @Option(names = "--queues", description = "Queues in the part called queues.")
    private int queues = 50_000;

    @Option(names = "--part", split = ",", description = "Run only these: fill, restart, cold, reclaim, queues.")
    private Set<Part> parts = EnumSet.allOf(Part.class);

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        if (parts.contains(Part.RESTART)) {
            try (Folder folder = workspace.newFolder()) {
                Backlog tenth = new Backlog(folder, count / 10, report);
                tenth.fillAndKill(false);
                tenth.restartAndKill();
            }
        }
        if (!parts.equals(Set.of(Part.QUEUES))) {
            try (Folder folder = workspace.newFolder()) {
                measure(new Backlog(folder, count, report));
            }
        }
        if (parts.contains(Part.QUEUES)) {
            try (Folder folder = workspace.newFolder()) {
                new ManyQueues(folder, queues, report).measure();
            }
        }
        return report.exitCode();
    }

    private void measure(Backlog backlog) throws Exception {
        backlog.fillAndKill(parts.contains(Part.FILL));
        if (parts.contains(Part.RESTART)) {
            backlog.restartAndKill();
        }
        if (parts.contains(Part.COLD) || parts.contains(Part.RECLAIM)) {
            backlog.drain(parts.contains(Part.COLD), parts.contains(Part.RECLAIM));
        }
    }
}
