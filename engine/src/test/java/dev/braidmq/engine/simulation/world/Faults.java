package dev.braidmq.engine.simulation.world;

import dev.braidmq.engine.rig.Scheduler;
import dev.braidmq.engine.settings.KeySelector;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.disk.SimulatedDisk.Step;
import java.io.IOException;
import java.util.List;

/** Sits at every I/O step, where it lets other threads run, fills the disk, fails the step or ends the process. */
public final class Faults implements SimulatedDisk.Hook {
    public static final String INJECTED = "injected I/O error";

    /** A fault waits for steps on one kind of file, or it would nearly always hit the log. */
    private static final List<String> TARGETS = List.of("", "", ".seg", ".pack", ".idx", ".ckp", ".free", ".pgs");

    private static final List<Step> READING = List.of(Step.OPEN, Step.INSPECT, Step.READ, Step.CLOSE);

    private enum Kind {
        HALT,
        ERROR,
        FAILED_SYNC,
        FULL_DISK
    }

    private final World world;
    private final SimulatedDisk disk;

    /** Null during recovery. */
    private Scheduler scheduler;

    private Kind armed;
    private String target;
    private int stepsLeft;
    private boolean errorInjected;
    private boolean logSyncFailed;
    private boolean isFilled;

    /** Whether the engine thread has written pages, and has yet to sync the folder for them. */
    private boolean isSpilling;

    /** Whether the other program takes whatever space the broker gives up. */
    private boolean greedy;

    public Faults(World world, SimulatedDisk disk) {
        this.world = world;
        this.disk = disk;
    }

    /** Begins a process, whose recovery is now and then cut short. */
    public void beginRecovery(boolean mayFail) {
        scheduler = null;
        errorInjected = false;
        logSyncFailed = false;
        isSpilling = false;
        armed = null;
        if (mayFail && world.oneIn(3)) {
            arm(world.pick(List.of(Kind.HALT, Kind.HALT, Kind.ERROR, Kind.FAILED_SYNC)), "", 60);
        }
    }

    public void endRecovery(Scheduler running) {
        scheduler = running;
        armed = null;
    }

    /** Sets a fault to strike at one of the coming steps, in place of any that is still waiting. */
    public void armAny() {
        Kind kind = world.oneIn(2) ? Kind.HALT : world.pick(List.of(Kind.values()));
        arm(kind, world.pick(TARGETS), 25);
    }

    /** Ends the process while the log is taking what has just been done. */
    public void armAtNextWrite() {
        arm(Kind.HALT, ".seg", 2);
    }

    public void disarm() {
        armed = null;
    }

    public void fillDisk() {
        isFilled = true;
        world.strainedFromMillis = 0;
        greedy = world.oneIn(3);
        disk.fill(
                world.oneIn(2)
                        ? 0
                        : world.random.nextInt(3 * world.options.store().segmentBytes()));
    }

    public boolean isFilled() {
        return isFilled;
    }

    public void freeDisk() {
        isFilled = false;
        greedy = false;
        disk.free();
    }

    /** Whether this process has been given an I/O error. */
    public boolean errorInjected() {
        return errorInjected;
    }

    public boolean logSyncFailed() {
        return logSyncFailed;
    }

    @Override
    public void before(Step step, String name) throws IOException {
        boolean blocks = world.mayBlock || (scheduler != null && !scheduler.isInBackground());
        if (blocks && (name.contains(".pgs") || (step == Step.SYNC_FOLDER && isSpilling))) {
            isSpilling = step != Step.SYNC_FOLDER && (isSpilling || !READING.contains(step));
            // Whatever uses the paged map reads a page that it lacks, and writes some out if they take too much memory.
            world.coverage.hit(READING.contains(step) ? "page read at once" : "pages spilled");
        } else if (world.mayBlock) {
            Violation.require(READING.contains(step), "a command waits for %s of %s", step, name);
            world.coverage.hit("blocking read");
        } else if (blocks && !world.keyedPlans.isEmpty() && READING.contains(step) && isReadingAKey()) {
            world.coverage.hit("key read at once");
        } else if (scheduler != null) {
            if (scheduler.isOnEngineThread()) {
                Violation.require(
                        world.awaitsCommits && isOfCommit(step, name),
                        "the engine thread waits for %s of %s",
                        step,
                        name);
                world.coverage.hit("commit on the engine thread");
            }
            while (world.oneIn(4) && scheduler.step()) {
                world.coverage.hit("interleaving at I/O");
            }
        }
        if (greedy) {
            disk.fill(0);
        }
        Violation.require(!logSyncFailed || !isLogSync(step, name), "a failed sync of the log is tried again");
        if (step == Step.RENAME || step == Step.DELETE || step == Step.READ) {
            world.coverage.hit(step + " " + kindOf(name) + (scheduler == null ? " in recovery" : ""));
        }
        if (armed != null
                && name.contains(target)
                && (armed != Kind.FAILED_SYNC || step == Step.SYNC)
                && stepsLeft-- == 0) {
            strike(step, name);
        }
    }

    private void arm(Kind kind, String newTarget, int maxSteps) {
        armed = kind;
        target = newTarget;
        stepsLeft = world.random.nextInt(kind == Kind.FAILED_SYNC ? 2 : maxSteps);
    }

    private void strike(Step step, String name) throws IOException {
        Kind kind = armed;
        armed = null;
        world.coverage.hit(kind + (scheduler == null ? " in recovery" : " at " + kindOf(name)));
        switch (kind) {
            case HALT -> throw new SimulatedDisk.Halt();
            case FULL_DISK -> fillDisk();
            case ERROR, FAILED_SYNC -> {
                errorInjected = true;
                world.strainedFromMillis = 0;
                logSyncFailed |= isLogSync(step, name);
                throw new IOException(INJECTED + " at " + step + " of " + name);
            }
        }
    }

    /** A part of a large body that has left the cache is read at once for a key in its JSON. */
    private static boolean isReadingAKey() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(KeySelector.class.getName())));
    }

    /** A commit that meets a full disk moves to a spare. */
    private static boolean isOfCommit(Step step, String name) {
        return step == Step.SYNC_FOLDER || (step != Step.READ && (name.contains(".seg") || name.contains(".free")));
    }

    private static boolean isLogSync(Step step, String name) {
        return step == Step.SYNC && name.endsWith(".seg");
    }

    private static String kindOf(String name) {
        for (String suffix : TARGETS) {
            if (!suffix.isEmpty() && name.contains(suffix)) {
                return suffix;
            }
        }
        return "the folder";
    }
}
