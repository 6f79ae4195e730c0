package dev.braidmq.admin.console;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Memory;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fills the history from the broker's start, whether or not anyone looks. It goes through everything in slices. */
public final class Sampler {
    private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

    /** A step is left out for each of these many things, which keeps sampling to a small share of the engine's time. */
    private static final int THINGS_FOR_A_STEP = 20_000;

    private final AdminContext context;
    private final History history;
    private CompletableFuture<?> scan = CompletableFuture.allOf();
    private CompletableFuture<?> measure = CompletableFuture.allOf();

    /** The wall clock's time at uptime 0, as it stood at the start. Steps count from there, whatever it does later. */
    private final long originMillis;

    private long dueStep;

    public Sampler(AdminContext context) {
        this.context = context;
        this.originMillis = context.engine().nowMillis() - context.uptimeMillis();
        this.history = new History(
                context.protocols().all().stream().map(ProtocolDescriptor::name).toList());
    }

    public void start() {
        context.loop().schedule(Series.STEP_MILLIS, this::tick);
    }

    /** Returns the history, once it has any sample that is due. */
    CompletableFuture<History> history() {
        sampleIfDue();
        return scan.thenApply(scanned -> history);
    }

    private void tick() {
        sampleIfDue();
        context.loop().schedule(Series.STEP_MILLIS - steadyMillis() % Series.STEP_MILLIS, this::tick);
    }

    private long steadyMillis() {
        return originMillis + context.uptimeMillis();
    }

    /** The disk is measured apart, so that a slow one does not hold up the rest. */
    private void sampleIfDue() {
        Catalog catalog = context.catalog();
        history.stepsAhead = Math.round((double) (catalog.readClock() - steadyMillis()) / Series.STEP_MILLIS);
        long step = steadyMillis() / Series.STEP_MILLIS;
        if (step < dueStep || !scan.isDone()) {
            return;
        }
        if (measure.isDone()) {
            measure = catalog.disk()
                    .thenAcceptBoth(
                            context.offEngine(Memory::measure),
                            (disk, memory) -> history.node.put(
                                    step, (double) disk.usedBytes(), (double) disk.freeBytes(), (double)
                                            memory.usedBytes()))
                    .exceptionally(Sampler::report);
        }
        List<String> vhosts = context.engine().vhosts().names();
        History.Sample sample = history.new Sample();
        vhosts.forEach(vhost -> sample.add(vhost, catalog.flows(List.of(vhost))));
        Roster<ResourceStats> all = ResourceStats.all(catalog, vhosts);
        catalog.waitingJobs(vhosts).forEach(sample::add);
        dueStep = step + 1 + all.size() / THINGS_FOR_A_STEP;
        scan = CompletableFuture.allOf()
                .thenCompose(begun -> RosterScan.each(context, all, (index, stats) -> sample.add(stats)))
                .thenRun(() -> sample.recordAt(step))
                .exceptionally(Sampler::report);
    }

    @SuppressWarnings("NullAway") // Void has no other value.
    private static Void report(Throwable failure) {
        LOG.warn("The console's charts miss a sample: {}", failure.toString());
        return null;
    }
}
