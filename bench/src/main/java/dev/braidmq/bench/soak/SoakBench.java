package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The soak's options. Only this command has RocketMQ's client on its classpath. */
@Command(name = "soak", description = "Run all four protocols at once on a 256 MB heap, with slow and dying clients.")
public final class SoakBench implements Callable<Integer> {
    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--minutes", description = "Length of the run. Under about 10, nothing has time to level off.")
    private int minutes = 30;

    @Option(names = "--rate", description = "Messages a second that each protocol offers, besides its floods.")
    private int messagesPerSecond = 1000;

    @Option(names = "--retention", paramLabel = "<seconds>", description = "How long the topics keep a message.")
    private int retentionSeconds = 90;

    @Override
    public Integer call() throws Exception {
        if (minutes < 1 || messagesPerSecond < 1 || retentionSeconds < 1) {
            throw new ParameterException(new CommandLine(this), "--minutes, --rate and --retention must be at least 1");
        }
        System.out.printf(
                "%d min at %d msg/s for each protocol, with %d s of retention, on %d cores%n",
                minutes,
                messagesPerSecond,
                retentionSeconds,
                Runtime.getRuntime().availableProcessors());
        Report report = new Report();
        try (Folder folder = workspace.newFolder()) {
            RocketMq.logTo(folder);
            try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP)) {
                new Soak(broker, folder, retentionSeconds).run(minutes, messagesPerSecond, report);
            }
        }
        return report.exitCode();
    }
}
