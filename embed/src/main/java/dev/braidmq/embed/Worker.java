package dev.braidmq.embed;

import dev.braidmq.embed.Inbox.LeasedMessage;
import dev.braidmq.engine.value.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The application's end of a subscription. A thread of its own takes what the inbox hands over and gives it to the
 * executor, so not even an executor that blocks or runs tasks in its caller reaches the engine thread.
 */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final long REJECTED_PAUSE_MILLIS = 50;

    final Address address;
    final HandlerSettings settings;

    private final Bridge bridge;
    private final Handler handler;
    private final Threads threads;
    private volatile boolean active = true;

    // Guarded by this.

    private final ArrayDeque<LeasedMessage> ready = new ArrayDeque<>();

    /** The threads that are in the handler. */
    private final List<Thread> running = new ArrayList<>();

    /** How many tasks the executor has been given and has not finished. */
    private int given;

    private boolean warnedOfRejection;

    Worker(Bridge bridge, Address address, HandlerSettings settings, Handler handler) {
        this.bridge = bridge;
        this.address = address;
        this.settings = settings;
        this.handler = handler;
        this.threads = new Threads("handler-" + address);
    }

    /** Starts its thread, which closes the inbox at its end. */
    void start(Inbox inbox) {
        threads.plain(() -> {
                    try {
                        dispatch(inbox);
                    } finally {
                        stop();
                        awaitHandlers();
                        bridge.commit(inbox::close);
                    }
                })
                .start();
    }

    public boolean isActive() {
        return active;
    }

    public void close() {
        stop();
        if (!isInHandler()) {
            threads.awaitEnd();
        }
    }

    synchronized void stop() {
        active = false;
        ready.clear();
        notifyAll();
    }

    void end(String reason) {
        if (active) {
            LOG.warn("The subscription to {} has ended: {}", address, Text.printable(reason));
        }
        stop();
    }

    boolean hasEnded() {
        return !active && threads.haveEnded();
    }

    synchronized boolean isInHandler() {
        return running.contains(Thread.currentThread());
    }

    synchronized void accept(List<LeasedMessage> messages) {
        if (active) {
            ready.addAll(messages);
            notifyAll();
        }
    }

    private void dispatch(Inbox inbox) {
        if (settings.executor() != null || settings.concurrency() == 1) {
            dispatch(inbox, settings.executor() != null ? settings.executor() : Runnable::run);
            return;
        }
        ExecutorService pool = Executors.newFixedThreadPool(settings.concurrency(), threads::plain);
        try {
            dispatch(inbox, pool);
        } finally {
            pool.shutdown();
        }
    }

    private void dispatch(Inbox inbox, Executor executor) {
        for (LeasedMessage next = next(); next != null; next = next()) {
            LeasedMessage leased = next;
            try {
                executor.execute(() -> handle(inbox, leased));
            } catch (RuntimeException rejection) {
                takeBack(leased, rejection);
            }
        }
    }

    /** Waits for a message and for room to run it, and returns null once the subscription is over. */
    private synchronized @Nullable LeasedMessage next() {
        while (active && (ready.isEmpty() || given == settings.concurrency())) {
            pause(0);
        }
        given++;
        return ready.poll();
    }

    private synchronized void takeBack(LeasedMessage leased, RuntimeException rejection) {
        given--;
        if (active) {
            if (!warnedOfRejection) {
                warnedOfRejection = true;
                LOG.warn(
                        "The executor for {} rejected a task, so its messages wait until it takes one",
                        address,
                        rejection);
            }
            ready.addFirst(leased);
            pause(REJECTED_PAUSE_MILLIS);
        }
    }

    private void handle(Inbox inbox, LeasedMessage leased) {
        if (!enter()) {
            return;
        }
        long startNanos = System.nanoTime();
        try {
            boolean handled = call(leased.data());
            long tookNanos = System.nanoTime() - startNanos;
            bridge.execute(() -> inbox.finish(leased, handled, tookNanos));
        } finally {
            leave();
        }
    }

    /** An Error counts as a failure too, so that one message that overflows the stack does not end the subscription. */
    private boolean call(MessageData data) {
        try {
            handler.handle(data);
            return true;
        } catch (Throwable e) {
            OptionalLong delayMillis = settings.retryPolicy().delayAfter(data.attempt);
            String next = delayMillis.isPresent()
                    ? "it is tried again in " + delayMillis.getAsLong() + " ms"
                    : "it is dead-lettered";
            LOG.warn("The handler for {} failed at attempt {} on a message, so {}", address, data.attempt, next, e);
            return false;
        } finally {
            if (settings.executor() == null) {
                // A flag that the handler left set must not fail the next message.
                Thread.interrupted();
            }
        }
    }

    /** A task that starts after the close does nothing, so the close need not wait for an executor's queue. */
    private synchronized boolean enter() {
        return active && running.add(Thread.currentThread());
    }

    private synchronized void leave() {
        running.remove(Thread.currentThread());
        given--;
        notifyAll();
    }

    private synchronized void awaitHandlers() {
        while (!running.isEmpty()) {
            pause(0);
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private synchronized void pause(long millis) {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            // Only a handler can have interrupted this thread, and that is no reason to stop.
        }
    }
}
