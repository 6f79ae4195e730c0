package dev.braidmq.engine.rig;

import dev.braidmq.engine.runtime.EngineLoop;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * The threads of one broker process, played by the caller's thread in a seeded order. Time passes only when told to.
 *
 * <p>A step may be taken from within another thread's task, which is how a task is interrupted at its I/O.
 */
public final class Scheduler implements EngineLoop {
    private static final int MAX_STEPS_WITHOUT_REST = 5_000_000;

    /** One thread. It runs its tasks one at a time, in order. */
    public static final class Lane implements Executor {
        private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        private int speed = 1;
        private boolean running;

        /** Sets how often it is chosen against the others. At 0 it stands still. */
        public void setSpeed(int newSpeed) {
            speed = newSpeed;
        }

        public boolean isRunning() {
            return running;
        }

        public int waitingTasks() {
            return tasks.size();
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }
    }

    private record Alarm(long dueMillis, long serial, Runnable task) {}

    public final Lane engine = new Lane();
    public final Lane sync = new Lane();
    public final Lane reads = new Lane();
    public final Lane maintenance = new Lane();
    public final Lane passwords = new Lane();

    private final Lane[] lanes = {engine, sync, reads, maintenance, passwords};
    private final PriorityQueue<Alarm> alarms =
            new PriorityQueue<>(Comparator.comparingLong(Alarm::dueMillis).thenComparingLong(Alarm::serial));
    private final RandomGenerator random;
    private Lane current;
    private long uptimeMillis;
    private long alarmsSet;

    Scheduler(RandomGenerator random) {
        this.random = random;
    }

    @Override
    public void execute(Runnable task) {
        engine.execute(task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        if (delayMillis == 0) {
            execute(task);
        } else {
            alarms.add(new Alarm(uptimeMillis + delayMillis, alarmsSet++, task));
        }
    }

    /** Runs one task, and returns false if none could run. */
    public boolean step() {
        int total = 0;
        for (Lane lane : lanes) {
            total += chanceOf(lane);
        }
        if (total == 0) {
            return false;
        }
        int index = 0;
        for (int ticket = random.nextInt(total); ticket >= chanceOf(lanes[index]); index++) {
            ticket -= chanceOf(lanes[index]);
        }
        Lane lane = lanes[index];
        Lane interrupted = current;
        current = lane;
        lane.running = true;
        lane.tasks.remove().run();
        lane.running = false;
        current = interrupted;
        return true;
    }

    /** Whether the code at hand is the engine thread's, and not that of a task which has interrupted it. */
    public boolean isOnEngineThread() {
        return engine.equals(current);
    }

    /** Whether it is another thread's task. What a test calls between tasks, such as a start, is the engine's too. */
    public boolean isInBackground() {
        return current != null && !isOnEngineThread();
    }

    /** Runs tasks until there are none, and fails if they keep one another going while no time passes. */
    public void runUntilIdle() {
        for (int steps = 0; step(); steps++) {
            if (steps == MAX_STEPS_WITHOUT_REST) {
                throw new AssertionError("the broker spins");
            }
        }
    }

    /** Lets time pass up to the next alarm, or at most so long, and returns how much did. */
    long advance(long maxMillis) {
        long millis = alarms.isEmpty() ? maxMillis : Math.min(maxMillis, alarms.element().dueMillis - uptimeMillis);
        uptimeMillis += millis;
        while (!alarms.isEmpty() && alarms.element().dueMillis <= uptimeMillis) {
            execute(alarms.remove().task);
        }
        return millis;
    }

    /** Maintenance can wait for a reader's lock, which on one thread would be for ever. */
    private int chanceOf(Lane lane) {
        boolean mustWait = lane.running || (lane.equals(maintenance) && reads.running);
        return mustWait || lane.tasks.isEmpty() ? 0 : lane.speed;
    }
}
