package dev.braidmq.engine.runtime;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Starts one session's {@link PendingRead}s, and cancels those that outlast the session. */
public final class PendingReads {
    private final Scheduler scheduler;
    private final EngineClock clock;

    private boolean closed;

    public PendingReads(Scheduler scheduler, EngineClock clock) {
        this.scheduler = scheduler;
        this.clock = clock;
    }

    public <T> CompletableFuture<T> start(PendingRead.Step<T> step) {
        PendingRead<T> pending = new PendingRead<>(scheduler, this, step);
        clock.refresh();
        pending.run();
        return pending.result;
    }

    /** Visits some things in the order of their names, over many turns if need be. The result is how many there were. */
    public <T> CompletableFuture<Integer> visitByName(List<T> things, Function<T, String> name, Consumer<T> visitor) {
        Iterator<T> unsorted = things.iterator();
        PriorityQueue<T> sorted = new PriorityQueue<>(Comparator.comparing(name));
        return start(task -> {
            for (Slice slice = task.newSlice(); !slice.isOver(); slice.spend(1)) {
                if (unsorted.hasNext()) {
                    sorted.add(unsorted.next());
                } else if (sorted.isEmpty()) {
                    return things.size();
                } else {
                    visitor.accept(sorted.remove());
                    slice.spend(Slice.DECISION);
                }
            }
            task.postpone();
            return null;
        });
    }

    public void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }
}
