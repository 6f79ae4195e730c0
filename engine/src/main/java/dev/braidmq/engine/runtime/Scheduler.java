package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeSet;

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
    private final TreeSet<Task> alarms = new TreeSet<>(
            Comparator.<Task>comparingLong(task -> task.alarmMillis).thenComparingLong(task -> task.alarmSerial));
    private long alarmsSet;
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

    /** Returns when {@link #wakeDue} will next have something to wake. */
    public long nextDueMillis() {
        if (!postponed.isEmpty()) {
            return 0;
        }
        return alarms.isEmpty() ? Durations.NEVER : alarms.first().alarmMillis;
    }

    public void wakeDue(long nowMillis) {
        for (Task task = postponed.poll(); task != null; task = postponed.poll()) {
            task.postponed = false;
            wake(task);
        }
        while (!alarms.isEmpty() && alarms.first().alarmMillis <= nowMillis) {
            Task task = alarms.first();
            cancelAlarm(task);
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
        if (millis < task.alarmMillis) {
            cancelAlarm(task);
            task.alarmMillis = millis;
            task.alarmSerial = ++alarmsSet;
            alarms.add(task);
            requestTurn.run();
        }
    }

    void cancelAlarm(Task task) {
        if (task.alarmMillis != Durations.NEVER) {
            alarms.remove(task);
            task.alarmMillis = Durations.NEVER;
        }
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

    SequenceReader reader(Sequence sequence, Task waiting) {
        return store.reader(sequence, waiting::wake);
    }
}
