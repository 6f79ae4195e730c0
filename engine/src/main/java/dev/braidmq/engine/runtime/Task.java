package dev.braidmq.engine.runtime;

import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Sequence;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Work that the {@link Scheduler} runs when it is woken. Each run does a {@link Slice} at most, and may find nothing to do.
 */
public abstract class Task {
    /** How long it waits to try again what it could not read, since nothing else may come to wake it. */
    public static final long RETRY_MILLIS = 10_000;

    // The scheduler's bookkeeping.
    boolean ready;
    boolean postponed;
    boolean blocked;
    Alarms.@Nullable Alarm uptimeAlarm;
    Alarms.@Nullable Alarm wallClockAlarm;

    private final Scheduler scheduler;

    // Most tasks read one sequence, which then needs no map.
    private @Nullable Sequence lastSequence;
    private @Nullable SequenceReader lastReader;
    private @Nullable Map<Sequence, SequenceReader> readers;

    protected Task(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public static Task of(Scheduler scheduler, Consumer<Task> work) {
        return new Task(scheduler) {
            @Override
            protected void run() {
                work.accept(this);
            }
        };
    }

    protected abstract void run();
    /** Has it run once the command at hand is complete. */
    public final void wake() {
        scheduler.wake(this);
    }
    /** Has it run again once waiting input and output have had their turn. */
    public final void postpone() {
        scheduler.postpone(this);
    }
    /** Has it run again once the disk has made progress. */
    public final void wakeOnProgress() {
        scheduler.block(this);
    }
    /** Has it run when the wall clock reaches a stored time, unless it is already set for an earlier one. */
    public final void wakeAt(long millis) {
        scheduler.wakeAt(this, millis);
    }

    /** Has it run after so long, whatever the wall clock does, unless it is already set for a shorter wait. */
    public final void wakeAfter(long delayMillis) {
        scheduler.wakeAfter(this, delayMillis);
    }

    /** Whether it is to run again for another reason than an alarm. */
    public final boolean isScheduled() {
        return ready || postponed || blocked;
    }

    public final boolean hasAlarm() {
        return uptimeAlarm != null || wallClockAlarm != null;
    }

    /** Has another task woken by its alarms in its place. */
    public final void passAlarmsTo(Task other) {
        if (uptimeAlarm != null) {
            other.wakeAfter(uptimeAlarm.millis() - uptimeMillis());
        }
        if (wallClockAlarm != null) {
            other.wakeAt(wallClockAlarm.millis());
        }
        cancelAlarm();
    }

    /** Cancels both kinds of alarm. */
    public final void cancelAlarm() {
        scheduler.cancelAlarm(this);
    }
    /** Starts its next step. If the disk is too far behind it returns false, and the task runs again later. */
    public final boolean beginStep() {
        return scheduler.beginStep(this, false);
    }
    /** Does the same for a step that adds a message, which must wait whenever publishers do. */
    public final boolean beginPublishStep() {
        return scheduler.beginStep(this, true);
    }

    /** Starts to count the work of a run whose steps may be slow. */
    public final Slice newSlice() {
        return scheduler.newSlice();
    }

    /** Returns the wall clock's time, for what is stored or shown. */
    public final long nowMillis() {
        return scheduler.nowMillis();
    }

    /** Returns the monotonic time, for timeouts and rates. */
    public final long uptimeMillis() {
        return scheduler.uptimeMillis();
    }

    /**
     * Returns its reader of a sequence, which reads ahead and wakes the task when something that it lacked has arrived.
     */
    public final SequenceReader readerOf(Sequence sequence) {
        if (lastReader != null && sequence.equals(lastSequence)) {
            return lastReader;
        }
        if (lastReader != null && readers == null) {
            readers = new HashMap<>();
            readers.put(lastSequence, lastReader);
        }
        lastSequence = sequence;
        lastReader = readers == null ? newReader(sequence) : readers.computeIfAbsent(sequence, this::newReader);
        return lastReader;
    }
    /** Returns a reader like that of {@link #readerOf}, which the task does not keep. */
    public final SequenceReader newReader(Sequence sequence) {
        return scheduler.reader(sequence, this);
    }
}
