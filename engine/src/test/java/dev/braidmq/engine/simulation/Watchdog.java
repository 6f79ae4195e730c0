package dev.braidmq.engine.simulation;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Fails a seed that never comes to rest, even if it loops within one task. */
final class Watchdog {
    /** A seed takes under a second. This is processor time, so a busy machine does not use it up. */
    static final Duration LIMIT = Duration.ofSeconds(60);

    private static final long CHECK_NANOS = 100_000_000;

    /** One seed's run. */
    interface Run {
        void run() throws Exception;
    }

    private Watchdog() {}

    /** Returns what the run threw, or an error with the stack at which it was given up, or null if it passed. */
    static Throwable failureOf(Run run, Duration limit) {
        FutureTask<Void> task = new FutureTask<>(() -> {
            run.run();
            return null;
        });
        Thread thread = new Thread(task, "simulation");
        thread.setDaemon(true);
        thread.start();
        long blockedNanos = 0;
        while (ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) + blockedNanos < limit.toNanos()) {
            try {
                task.get(CHECK_NANOS, TimeUnit.NANOSECONDS);
                return null;
            } catch (ExecutionException e) {
                return e.getCause();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return e;
            } catch (TimeoutException stillRunning) {
                // With one thread for everything, whatever it waits for will never happen.
                blockedNanos += thread.getState() == Thread.State.RUNNABLE ? 0 : CHECK_NANOS;
            }
        }
        AssertionError stuck = new AssertionError("it never comes to rest");
        stuck.setStackTrace(thread.getStackTrace());
        return stuck;
    }
}
