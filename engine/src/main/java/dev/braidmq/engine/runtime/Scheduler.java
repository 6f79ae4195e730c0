package dev.braidmq.engine.runtime;

import dev.braidmq.store.Pressure;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayDeque;

/**
 * Which tasks run when. Waking only notes a task; it runs once the command at hand is complete, so commands stay
 * atomic and one queue feeding another never recurses. A task is in each list at most once.
 */
public final class Scheduler {

    /** Tasks can wake each other for ever, as a dead-letter loop does. This many run before input gets a turn. */
    private static final int MAX_RUNS = 4096;

    /** Likewise for the steps that they take together, each of which is about one message. */
    private static final int MAX_STEPS = 4 * MAX_RUNS;

    private static final long SLICE_NANOS = 2_000_000;

    private final Store store;
    private final EngineClock clock;
    private final Runnable requestTurn;

    private final ArrayDeque<Task> ready = new ArrayDeque<>();
    private final ArrayDeque<Task> postponed = new ArrayDeque<>();

    /** Tasks that no command is waiting for. They take turns with the clients' input. */
    private final ArrayDeque<Task> due = new ArrayDeque<>();

    private final ArrayDeque<Task> blocked = new ArrayDeque<>();
    private final Alarms uptimeAlarms = new Alarms();
    private final Alarms wallClockAlarms = new Alarms();
    private boolean running;
    private int steps;

    private boolean stopped;

    public Scheduler(Store store, EngineClock clock, Runnable requestTurn) {
        this.store = store;
        this.clock = clock;
        this.requestTurn = requestTurn;
    }

    /** Asks for a turn of the engine, at whose end the open batch closes. */
    public void requestTurn() {
        requestTurn.run();
    }

    /** Returns how long it is until {@link #wakeDue} has something to wake, if the wall clock is not set meanwhile. */
    public long millisUntilDue() {
        if (!postponed.isEmpty() || !due.isEmpty()) {
            return 0;
        }
        return Math.min(uptimeAlarms.millisLeft(uptimeMillis()), wallClockAlarms.millisLeft(nowMillis()));
    }

    /** Lines up the tasks that were postponed, and those whose time has come. */
    public void wakeDue() {
        due.addAll(postponed);
        postponed.clear();
        Task task;
        for (int i = 0; i < MAX_RUNS && (task = wallClockAlarms.pollDue(nowMillis())) != null; i++) {
            task.wallClockAlarm = null;
            lineUp(task);
        }
        for (int i = 0; i < MAX_RUNS && (task = uptimeAlarms.pollDue(uptimeMillis())) != null; i++) {
            task.uptimeAlarm = null;
            lineUp(task);
        }
    }

    /** Lines up the tasks that were waiting for the disk. */
    public void wakeBlocked() {
        for (Task task = blocked.poll(); task != null; task = blocked.poll()) {
            task.blocked = false;
            lineUp(task);
        }
    }

    /**
     * Runs the tasks that are awake. Called from within one, it leaves them to the outer call.
     *
     * <p>It is bounded by count and not by time, so that a pause of the JVM cannot come between a message and the consumer
     * that waits for it.
     */
    public void run() {
        if (running || stopped) {
            return;
        }
        running = true;
        try {
            int runs = 0;
            steps = 0;
            for (Task task = ready.poll(); task != null; task = ready.poll()) {
                task.ready = false;
                if (runs++ < MAX_RUNS && steps < MAX_STEPS) {
                    task.run();
                } else {
                    postpone(task);
                }
            }
        } catch (RuntimeException | Error e) {
            store.fail(e);
            throw e;
        } finally {
            running = false;
        }
    }

    /** Does the same, and then runs the tasks that are lined up, each with those that it wakes, for one time slice. */
    public void runForASlice() {
        run();
        if (running || stopped || due.isEmpty()) {
            return;
        }
        long beganNanos = clock.exactUptimeNanos();
        int runs = 0;
        do {
            Task task = due.remove();
            task.postponed = false;
            wake(task);
            run();
        } while (++runs < MAX_RUNS && !due.isEmpty() && clock.exactUptimeNanos() - beganNanos < SLICE_NANOS);
    }

    /** Runs no task from now on. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    void wake(Task task) {
        if (!task.ready) {
            task.ready = true;
            ready.add(task);
            requestTurn.run();
        }
    }

    void postpone(Task task) {
        if (!task.postponed) {
            task.postponed = true;
            postponed.add(task);
            requestTurn.run();
        }
    }

    private void lineUp(Task task) {
        if (!task.postponed) {
            task.postponed = true;
            due.add(task);
            requestTurn.run();
        }
    }

    void block(Task task) {
        if (!task.blocked) {
            task.blocked = true;
            blocked.add(task);
        }
    }

    void wakeAt(Task task, long millis) {
        if (Alarms.isSooner(millis, task.wallClockAlarm)) {
            task.wallClockAlarm = wallClockAlarms.replace(task.wallClockAlarm, millis, task);
            requestTurn.run();
        }
    }

    void wakeAfter(Task task, long delayMillis) {
        long millis = uptimeMillis() + delayMillis;
        if (Alarms.isSooner(millis, task.uptimeAlarm)) {
            task.uptimeAlarm = uptimeAlarms.replace(task.uptimeAlarm, millis, task);
            requestTurn.run();
        }
    }

    void cancelAlarm(Task task) {
        uptimeAlarms.cancel(task.uptimeAlarm);
        wallClockAlarms.cancel(task.wallClockAlarm);
        task.uptimeAlarm = null;
        task.wallClockAlarm = null;
    }

    boolean beginStep(Task task, boolean addsMessages) {
        steps++;
        store.boundary();
        Pressure pressure = store.pressure();
        if (pressure == Pressure.EVERYONE || (addsMessages && pressure == Pressure.PUBLISHERS)) {
            block(task);
            return false;
        }
        return true;
    }

    long nowMillis() {
        return clock.nowMillis();
    }

    long uptimeMillis() {
        return clock.uptimeMillis();
    }

    Slice newSlice() {
        return new Slice(clock, clock.exactUptimeNanos() + SLICE_NANOS);
    }

    SequenceReader reader(Sequence sequence, Task waiting) {
        return store.reader(sequence, waiting::wake);
    }
}
