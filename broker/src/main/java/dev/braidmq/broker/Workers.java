package dev.braidmq.broker;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The threads beside the engine's, each started when it is first needed. Whoever gives them work bounds how much. None
 * is ever interrupted, since that would close the file that it is using.
 */
public final class Workers implements AutoCloseable {
    private final Consumer<Throwable> onFailure;
    private final List<ExecutorService> executors = new ArrayList<>();
    private final List<Thread> made = new CopyOnWriteArrayList<>();

    public Workers(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    public ThreadFactory threads(String name) {
        return task -> {
            Thread thread = new FastThreadLocalThread(task, "braid-" + name);
            thread.setUncaughtExceptionHandler((failed, cause) -> onFailure.accept(cause));
            made.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
            made.add(thread);
            return thread;
        };
    }

    /** Returns an executor that runs one task at a time. Once the broker is closing it drops new ones. */
    public Executor single(String name) {
        ExecutorService executor = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                threads(name),
                new ThreadPoolExecutor.DiscardPolicy());
        executors.add(executor);
        return executor;
    }

    /** Waits for the tasks that were given before. */
    @Override
    public void close() {
        executors.forEach(ExecutorService::shutdown);
        boolean interrupted = false;
        for (ExecutorService executor : executors) {
            while (!executor.isTerminated()) {
                try {
                    executor.awaitTermination(1, TimeUnit.MINUTES);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** An executor counts as ended a moment before its thread is. */
    void awaitThreads() {
        try {
            for (Thread thread : made) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
