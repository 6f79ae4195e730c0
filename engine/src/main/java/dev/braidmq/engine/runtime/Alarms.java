package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Durations;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The alarms that are set on one clock. Those for the same time go off in the order that they were set. */
final class Alarms {
    record Alarm(long millis, long serial, Task task) {}

    private final TreeSet<Alarm> all =
            new TreeSet<>(Comparator.comparingLong(Alarm::millis).thenComparingLong(Alarm::serial));
    private long setCount;

    /** Whether an alarm for a time would go off before one that may be set. */
    static boolean isSooner(long millis, @Nullable Alarm set) {
        return millis < (set == null ? Durations.NEVER : set.millis);
    }

    Alarm replace(@Nullable Alarm old, long millis, Task task) {
        cancel(old);
        Alarm alarm = new Alarm(millis, ++setCount, task);
        all.add(alarm);
        return alarm;
    }

    void cancel(@Nullable Alarm alarm) {
        if (alarm != null) {
            all.remove(alarm);
        }
    }

    /** Returns how long it is until the first goes off, which may be {@link Durations#NEVER}. */
    long millisLeft(long nowMillis) {
        return all.isEmpty() ? Durations.NEVER : Math.max(nowMillis, all.first().millis) - nowMillis;
    }

    /** Removes the first alarm if it is due, and returns its task. */
    @Nullable
    Task pollDue(long nowMillis) {
        return millisLeft(nowMillis) == 0 ? all.pollFirst().task : null;
    }
}
