package dev.braidmq.bench.neighbours;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import dev.braidmq.bench.storage.ConfirmProbe;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times a steady client's confirms beside each kind of careless client, each on a new broker with a 256 MB heap. */
@Command(
        name = "neighbours",
        description = "Run a client at 1,000 confirmed messages a second beside each kind of careless one in turn.")
public final class NeighboursBench implements Callable<Integer> {
    private static final Duration WARM_UP = Duration.ofSeconds(3);

    /** What a careless client leaves behind, such as a checkpoint or space to reclaim, is measured too. */
    private static final Duration AFTERMATH = Duration.ofSeconds(2);

    /** Does its harm, and says what it did. */
    private interface Careless {
        String run(BrokerProcess broker, int scale) throws Exception;
    }

    @SuppressWarnings("ImmutableEnumChecker") // The methods have no state.
    enum Kind {
        QUEUES(MemoryHogs::leakQueues),
        CONSUMERS(MemoryHogs::leakConsumers),
        HOARDER(MemoryHogs::hoard),
        PIPELINE(TimeHogs::searchAList),
        POLICIES(TimeHogs::importPolicies),
        HEADERS(TimeHogs::publishToHeaderBindings),
        REDRIVE(TimeHogs::redriveEveryOther),
        DELAYS(SpaceHogs::abandonDelays),
        BROADCASTS(SpaceHogs::broadcastToIdleQueues);

        private final Careless client;

        Kind(Careless client) {
            this.client = client;
        }
    }

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--kind", split = ",", description = "Run only these: ${COMPLETION-CANDIDATES}.")
    private Set<Kind> kinds = EnumSet.allOf(Kind.class);

    @Option(names = "--scale", split = ",", description = "Multiples of each careless client's size.")
    private List<Integer> scales = List.of(1, 10);

    private final Report report = new Report();

    @Override
    public Integer call() throws Exception {
        for (int scale : scales) {
            for (Kind kind : kinds) {
                measure(kind, scale);
            }
        }
        return report.exitCode();
    }

    private void measure(Kind kind, int scale) throws Exception {
        try (Folder folder = workspace.newFolder();
                BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP)) {
            ConfirmProbe.during(broker, () -> pass(WARM_UP));
            Samples millis = ConfirmProbe.during(broker, () -> {
                long began = System.nanoTime();
                String done = kind.client.run(broker, scale);
                System.out.printf(Locale.ROOT, "%n%s, in %.1f s%n", done, (System.nanoTime() - began) / 1e9);
                return pass(AFTERMATH);
            });
            String name = kind.name().toLowerCase(Locale.ROOT) + " x" + scale;
            report.under(name + ": p99 of the steady client's confirms", millis.p99(), 50, "ms");
            report.under(name + ": its longest wait", millis.max(), 250, "ms");
        }
    }

    private static Duration pass(Duration time) throws InterruptedException {
        Thread.sleep(time.toMillis());
        return time;
    }
}
