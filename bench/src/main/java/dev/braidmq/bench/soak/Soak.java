package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One run against one broker: load it, watch it, drain it, and judge it. */
final class Soak {
    private static final int SAMPLE_SECONDS = 2;
    private static final Duration DRAIN_LIMIT = Duration.ofMinutes(1);

    private final BrokerProcess broker;
    private final ResourceUse resources;
    private final Console console;
    private final ClientThreads threads = new ClientThreads();
    private final List<Traffic> all = new ArrayList<>();

    Soak(BrokerProcess broker, Folder folder, int retentionSeconds) throws Exception {
        this.broker = broker;
        resources = new ResourceUse(broker, folder);
        console = new Console(broker);
        console.logIn();
        console.limitRetention(retentionSeconds);
        for (Protocol protocol : List.of(new Amqp(broker), new Nsq(broker), new Redis(broker), new RocketMq(broker))) {
            all.add(new Traffic(protocol, new Ledger(all.size())));
        }
    }

    void run(int minutes, int messagesPerSecond, Report report) throws Exception {
        for (Traffic traffic : all) {
            traffic.start(threads, messagesPerSecond);
        }
        console.start(threads);
        Floods floods = new Floods(all);
        floods.start(threads);
        watch(minutes * 60);
        threads.stopRepeating();
        drain();

        System.out.println("\nAccounts, after draining");
        all.forEach(traffic -> traffic.judge(report));
        Metrics metrics = Metrics.of(broker);
        report.exactly("unfinished, by the broker's count", metrics.unfinished(), 0);
        report.exactly("removed by retention while unfinished", Math.round(metrics.sum("braid_group_lost_total")), 0);
        System.out.println("\nStarvation");
        floods.judge(report, messagesPerSecond);
        System.out.println("\nLevelling off");
        resources.judge(report);
    }

    private void watch(int seconds) throws IOException, InterruptedException {
        Progress progress = new Progress(all);
        long startNanos = System.nanoTime();
        for (int second = SAMPLE_SECONDS; second <= seconds; second += SAMPLE_SECONDS) {
            TimeUnit.NANOSECONDS.sleep(startNanos + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
            threads.check();
            resources.sample();
            // Even the shortest run needs a reading in each third.
            if (second % Math.min(60, seconds / 3) == 0) {
                resources.sampleLiveHeap();
            }
            if (second % 60 == 0) {
                System.out.printf("minute %2d  %s; %s%n", second / 60, resources.summarize(), progress.summarize());
            }
        }
    }

    /** Gives up in silence, since the accounts then say what is missing. */
    private void drain() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + DRAIN_LIMIT.toNanos();
        do {
            TimeUnit.SECONDS.sleep(1);
            threads.check();
        } while (!isDrained() && System.nanoTime() < deadline);
    }

    private boolean isDrained() throws IOException {
        return all.stream().allMatch(traffic -> traffic.balance().isSettled())
                && Metrics.of(broker).unfinished() == 0;
    }
}
