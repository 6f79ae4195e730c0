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

    private final Store store;
    private final EngineClock clock;
    private final Runnable requestTurn;

    private final ArrayDeque<Task> ready = new ArrayDeque<>();
    private final ArrayDeque<Task> postponed = new ArrayDeque<>();
    private final ArrayDeque<Task> blocked = new ArrayDeque<>();
    private final Alarms uptimeAlarms = new Alarms();
    private final Alarms wallClockAlarms = new Alarms();
    private boolean running;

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
        if (!postponed.isEmpty()) {
            return 0;
        }
        return Math.min(uptimeAlarms.millisLeft(uptimeMillis()), wallClockAlarms.millisLeft(nowMillis()));
    }

    public void wakeDue() {
        for (Task task = postponed.poll(); task != null; task = postponed.poll()) {
            task.postponed = false;
            wake(task);
        }
        for (Task task; (task = wallClockAlarms.pollDue(nowMillis())) != null; ) {
            task.wallClockAlarm = null;
            wake(task);
        }
        for (Task task; (task = uptimeAlarms.pollDue(uptimeMillis())) != null; ) {
            task.uptimeAlarm = null;
            wake(task);
        }
    }

    public void wakeBlocked() {
        for (Task task = blocked.poll(); task != null; task = blocked.poll()) {
            task.blocked = false;
            wake(task);
        }
    }

    /** Runs the tasks that are awake. Called from within one, it leaves them to the outer call. */
    public void run() {
        if (running || stopped) {
            return;
        }
        running = true;
        try {
            int runs = 0;
            for (Task task = ready.poll(); task != null; task = ready.poll()) {
                task.ready = false;
                if (runs++ < MAX_RUNS) {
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

    SequenceReader reader(Sequence sequence, Task waiting) {
        return store.reader(sequence, waiting::wake);
    }
}
