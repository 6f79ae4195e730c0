package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.Task;
import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Goes round the buckets whose timers wait for disk space, since nothing says when a destination has room again. */
final class WaitingTimers {
    private final Timers timers;
    private final Task task;
    private final Predicate<Timers.Bucket> mayGoOn;
    private final ArrayDeque<Timers.Bucket> round = new ArrayDeque<>();
    private final Backoff backoff = new Backoff();
    private long roundAtMillis;

    WaitingTimers(Timers timers, Task task, Predicate<Timers.Bucket> mayGoOn) {
        this.timers = timers;
        this.task = task;
        this.mayGoOn = mayGoOn;
    }

    /** Returns a bucket whose first timer may fire now. If there is none yet, the task is woken for the next round. */
    Timers.@Nullable Bucket next() {
        if (timers.waitingBuckets().isEmpty()) {
            round.clear();
            return null;
        }
        if (round.isEmpty() && task.uptimeMillis() >= roundAtMillis) {
            round.addAll(timers.waitingBuckets());
        }
        while (!round.isEmpty()) {
            Timers.Bucket bucket = round.element();
            if (bucket.sequence().size() > 0 && mayGoOn.test(bucket)) {
                backoff.reset();
                return bucket;
            }
            round.remove();
            if (round.isEmpty()) {
                roundAtMillis = task.uptimeMillis() + backoff.nextMillis();
            }
        }
        task.wakeAfter(roundAtMillis - task.uptimeMillis());
        return null;
    }
}
