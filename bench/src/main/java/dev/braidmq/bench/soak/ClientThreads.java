package dev.braidmq.bench.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The clients' threads, which one thread starts and stops. The first of them to fail ends the run. */
final class ClientThreads {
    private static final Duration STOP_LIMIT = Duration.ofMinutes(1);

    interface Task {
        void run() throws Exception;
    }

    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final List<Thread> repeating = new ArrayList<>();

    /** Runs a task that {@link #stopRepeating} leaves alone. */
    void start(String name, Task task) {
        launch(name, task);
    }

    /** A turn that overruns its period delays the next one. */
    void repeat(String name, Duration delay, Duration period, Task task) {
        repeating.add(launch(name, () -> {
            long waitNanos = delay.toNanos();
            while (!stopping.await(waitNanos, TimeUnit.NANOSECONDS)) {
                long startNanos = System.nanoTime();
                task.run();
                waitNanos = period.toNanos() - (System.nanoTime() - startNanos);
            }
        }));
    }

    /** Lets each task finish its turn. */
    void stopRepeating() throws IOException, InterruptedException {
        stopping.countDown();
        for (Thread thread : repeating) {
            thread.join(STOP_LIMIT.toMillis());
            if (thread.isAlive()) {
                throw new IOException(thread.getName() + " is still waiting for the broker");
            }
        }
    }

    void check() throws IOException {
        IOException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    private Thread launch(String name, Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (Exception | Error e) {
                        failure.compareAndSet(null, new IOException(name + " failed", e));
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
