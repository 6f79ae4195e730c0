package dev.braidmq.cli.terminal;

import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Says how far long work has come: on one line at a terminal, and now and then in a log. Short work shows nothing. */
public final class Progress implements AutoCloseable {
    private final PrintWriter err;
    private final boolean atTerminal;
    private final long intervalNanos;
    private long shownNanos = System.nanoTime();
    private int shownWidth;

    public Progress(PrintWriter err, boolean atTerminal) {
        this.err = err;
        this.atTerminal = atTerminal;
        this.intervalNanos = TimeUnit.MILLISECONDS.toNanos(atTerminal ? 250 : 5000);
    }

    public void show(Supplier<String> status) {
        if (System.nanoTime() - shownNanos < intervalNanos) {
            return;
        }
        shownNanos = System.nanoTime();
        String line = Formats.safe(status.get());
        clear();
        err.print(atTerminal ? line : line + System.lineSeparator());
        err.flush();
        shownWidth = atTerminal ? Formats.width(line) : 0;
    }

    /** Waits for one request that may take long, and shows meanwhile how long it has. */
    public <T> T during(String doing, Supplier<T> request) throws InterruptedException {
        long startNanos = System.nanoTime();
        CompletableFuture<T> result = CompletableFuture.supplyAsync(request);
        while (true) {
            try {
                return result.get(100, TimeUnit.MILLISECONDS);
            } catch (java.util.concurrent.TimeoutException running) {
                show(() ->
                        doing + ", " + Formats.duration(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos)));
            } catch (ExecutionException e) {
                throw e.getCause() instanceof CommandFailure known ? known : new IllegalStateException(e);
            }
        }
    }

    /** Makes way for other output. */
    public void clear() {
        if (shownWidth > 0) {
            err.print("\r" + " ".repeat(shownWidth) + "\r");
            err.flush();
            shownWidth = 0;
        }
    }

    @Override
    public void close() {
        clear();
    }
}
