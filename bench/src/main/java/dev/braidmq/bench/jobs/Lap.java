package dev.braidmq.bench.jobs;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.Locale;

/** How fast some jobs were added or finished, and what that cost the broker. */
record Lap(double jobsPerSecond, double cpuMicrosPerJob) {
    interface Work {
        /** Returns the number of jobs. */
        long run() throws IOException;
    }

    static Lap measure(BrokerProcess broker, Work work) throws IOException {
        long startCpuNanos = broker.cpuNanos();
        long startNanos = System.nanoTime();
        long jobs = work.run();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        return new Lap(jobs / seconds, (broker.cpuNanos() - startCpuNanos) / 1e3 / jobs);
    }

    void print(String what) {
        System.out.printf(
                Locale.ROOT,
                "%-28s %,9.0f jobs/s %8.1f us of broker CPU per job%n",
                what,
                jobsPerSecond,
                cpuMicrosPerJob);
    }
}
