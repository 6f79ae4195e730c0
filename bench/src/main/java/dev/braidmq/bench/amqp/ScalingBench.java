package dev.braidmq.bench.amqp;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows how the broker's CPU time grows along each dimension of a load, with all else left alone. */
@Command(name = "scaling", description = "Vary the queues, connections, fan-out, bindings and body of braid perf.")
public final class ScalingBench implements Callable<Integer> {
    enum Dimension {
        QUEUES("--queues=%d", "1 100 10000"),
        // As many again consume.
        CONNECTIONS("--connections=%d", "5 2500"),
        FANOUT("--exchange=fanout --queues=%d", "1 100"),
        BINDINGS("--exchange=topic --bindings=%d", "100 100000"),
        BODY("--size=%d", "16 1024 65536 1048576 16777216");

        private final String arguments;
        private final String steps;

        Dimension(String arguments, String steps) {
            this.arguments = arguments;
            this.steps = steps;
        }

        /** Whether the work for a message grows with it. */
        boolean addsWork() {
            return this == FANOUT || this == BODY;
        }
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--vary", split = ",", description = "Only these: queues, connections, fanout, bindings, body.")
    private Set<Dimension> dimensions = EnumSet.allOf(Dimension.class);

    @Option(names = "--seconds", description = "Measured time at each step.")
    private int seconds = 4;

    @Option(names = "--warm-up", paramLabel = "<seconds>", description = "Seconds of load before measuring.")
    private int warmUpSeconds = 4;

    private final Report report = new Report();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = BrokerProcess.braid(folder, "")) {
            // Or the first step would pay for the compiler, and flatter the second.
            new BraidPerf(List.of(), warmUpSeconds, seconds).run(broker);
            for (Dimension dimension : dimensions) {
                vary(dimension, broker);
            }
        }
        return report.exitCode();
    }

    /**
     * Cost may grow as the work does, with half as much again for noise. Where the work stays the same, batches still
     * shrink and caches miss, which costs a constant: the target there tells that from a cost that grows with the step.
     */
    private void vary(Dimension dimension, BrokerProcess broker) throws IOException, InterruptedException {
        double formerCost = 0;
        long formerStep = 0;
        for (String text : dimension.steps.split(" ", -1)) {
            long step = Long.parseLong(text);
            String arguments = String.format(Locale.ROOT, dimension.arguments, step);
            AmqpLoad.Result result =
                    new BraidPerf(List.of(arguments.split(" ", -1)), warmUpSeconds, seconds).run(broker);
            report.note(arguments, result.messagesPerSecond(), "msg/s");
            report.note("  CPU per message", result.cpuMicrosPerMessage(), "us");
            if (formerStep > 0) {
                double growth = (double) step / (double) formerStep;
                double allowed = dimension.addsWork() ? 1.5 * growth : Math.round(Math.sqrt(growth));
                report.atMost("  against the step before", result.cpuMicrosPerMessage() / formerCost, allowed, "x");
            }
            formerCost = result.cpuMicrosPerMessage();
            formerStep = step;
        }
    }
}
