package dev.braidmq.engine.simulation;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.Scheduler;
import dev.braidmq.engine.simulation.model.History;
import dev.braidmq.engine.simulation.workload.Audit;
import dev.braidmq.engine.simulation.workload.Channels;
import dev.braidmq.engine.simulation.workload.Client;
import dev.braidmq.engine.simulation.workload.Deaths;
import dev.braidmq.engine.simulation.workload.Delays;
import dev.braidmq.engine.simulation.workload.KeyedUse;
import dev.braidmq.engine.simulation.workload.Operation;
import dev.braidmq.engine.simulation.workload.PopUse;
import dev.braidmq.engine.simulation.workload.Topology;
import dev.braidmq.engine.simulation.world.Coverage;
import dev.braidmq.engine.simulation.world.Faults;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * One seeded run: several lives of a broker on one disk, each ended by a power cut, a kill, an I/O error or a clean
 * stop, and a last in which everything is drained and the space must come back.
 *
 * <p>While a broker lives, each event is checked against the {@link Model} as it happens. After each recovery a copy
 * of the disk is given to another broker and emptied by an {@link Audit}, which shows what survived without warming a
 * cache or touching a queue of the broker under test.
 */
final class Simulation {
    private static final int LIVES = 6;
    private static final int MAX_ROUNDS_PER_LIFE = 400;

    /** Longer than the engine waits before it reads again what it could not. */
    private static final long REST_MILLIS = 12_000;

    /** Somewhat less than consumers wait for a search of the backlog for other keys and priorities. */
    private static final long SCAN_PATIENCE_MILLIS = 4000;

    /** Reclamation rests in proportion to its slices of marking, of which a shrunken store takes very many. */
    private static final long MAX_RECLAIM_MILLIS = 300_000;

    private final long seed;
    private final World world;
    private final SimulatedDisk disk;
    private final Faults faults;
    private final History history = new History();
    private final List<Operation> weighted = new ArrayList<>();
    private long nowMillis = Node.START_MILLIS;
    private Node node;
    private Client client;
    private boolean stopping;
    private boolean finishing;

    Simulation(long seed, Coverage coverage) {
        this.seed = seed;
        this.world = new World(seed, coverage);
        this.disk = new SimulatedDisk(seed);
        this.faults = new Faults(world, disk);
        disk.setHook(faults);
        for (Operation operation : Operation.all(world)) {
            weighted.addAll(Collections.nCopies(operation.weight() * world.pick(List.of(1, 2, 2, 5)) / 2, operation));
        }
    }

    SimulatedDisk disk() {
        return disk;
    }

    World world() {
        return world;
    }

    /** Runs the lives that end in faults, and leaves the disk as the last of them did. */
    void runFaultyLives() {
        watch(this::liveAll, Watchdog.LIMIT);
    }

    void run() {
        run(Watchdog.LIMIT);
    }

    void run(Duration limit) {
        watch(
                () -> {
                    liveAll();
                    finish();
                },
                limit);
    }

    private void liveAll() throws IOException {
        for (int life = 0; life < LIVES; life++) {
            live();
        }
    }

    private void watch(Watchdog.Run run, Duration limit) {
        Throwable e = Watchdog.failureOf(run, limit);
        if (e != null) {
            String trail = history.lastEvents(Integer.getInteger("simulation.events", 20));
            throw new AssertionError(
                    "seed " + seed + " fails: " + e + "\nrepeat it with -Dsimulation.seed=" + seed + "\n"
                            + world.options + "\n" + trail,
                    e);
        }
    }

    private void live() throws IOException {
        try {
            if (recover(true)) {
                work();
            }
        } catch (SimulatedDisk.Halt halt) {
            world.coverage.hit("halt");
        }
        if (node != null) {
            noteCommits();
            nowMillis = node.nowMillis() + world.random.nextInt(5000) + (world.oneIn(3) ? world.drawClockStep() : 0);
            require(node.failure() == null || isExcused(node.failure()), "the engine failed: %s", node.failure());
        }
        if (world.oneIn(3)) {
            disk.kill();
        } else {
            disk.cutPower();
            history.powerWasCut();
        }
    }

    /** Returns false if the process ended before it could serve. */
    private boolean recover(boolean mayFail) throws IOException {
        node = null;
        stopping = false;
        faults.beginRecovery(mayFail);
        Node recovered;
        try {
            recovered = new Node(disk, world.options, world.random.nextLong(), nowMillis);
        } catch (IOException e) {
            if (isExcused(e)) {
                return false;
            }
            throw e;
        }
        faults.endRecovery(recovered.scheduler);
        world.strainedFromMillis = Long.MAX_VALUE;
        history.reconcile(recovered.engine.committedAddress(), audit());
        world.strainedFromMillis = faults.isFilled() ? 0 : Long.MAX_VALUE;
        node = recovered;
        client = new Client(
                node,
                world,
                this::record,
                reason -> require(reason.contains(Faults.INJECTED), "unreadable: %s", reason));
        if (mayFail && world.oneIn(15)) {
            faults.fillDisk();
        }
        Topology.prepare(client);
        return true;
    }

    private List<History.Timed> audit() throws IOException {
        SimulatedDisk copy = disk.copy();
        List<String> findings = new ArrayList<>();
        DataInspector inspector = new DataInspector(copy, findings::add);
        require(inspector.isSound(), "a check finds %s", findings);
        require(!inspector.timesGoBack(), "a time goes back within a sequence");
        List<History.Timed> events = new ArrayList<>();
        Node auditor = new Node(copy, world.options, world.random.nextLong(), nowMillis);
        Audit.run(new Client(auditor, world, events::add, reason -> require(false, "unreadable: %s", reason)));
        require(auditor.failure() == null, "the engine failed: %s", auditor.failure());
        return events;
    }

    private void record(History.Timed event) {
        world.coverage.hit(
                event.event() instanceof Deaths.Died died
                        ? died.reason().name()
                        : event.event().getClass().getSimpleName());
        history.add(event);
        if (!finishing && event.event().isCompound() && world.oneIn(8)) {
            faults.armAtNextWrite();
        }
    }

    /** A full disk fails nothing but a stop, which cannot wait for space. A halt may unwind a record that uses pages. */
    private boolean isExcused(Throwable failure) {
        return failure instanceof SimulatedDisk.Halt
                || (stopping && failure instanceof DiskFullException)
                || (faults.errorInjected()
                        && String.valueOf(failure.getMessage()).contains(Faults.INJECTED));
    }

    private void work() throws IOException {
        for (int rounds = world.random.nextInt(MAX_ROUNDS_PER_LIFE); rounds > 0 && node.failure() == null; rounds--) {
            node.scheduler.execute(this::takeTurn);
            for (int steps = world.random.nextInt(16); steps > 0 && node.scheduler.step(); steps--) {
                noteCommits();
            }
            node.pause(world.oneIn(2) ? 0 : world.random.nextInt(60));
            disturb();
        }
        if (faults.logSyncFailed()) {
            requireNothingMoreCommits();
        } else if (node.failure() == null && world.oneIn(3)) {
            stop();
        }
    }

    /** Runs the commands that arrived together, and often flushes, as a protocol does before it answers. */
    private void takeTurn() {
        if (stopping) {
            return;
        }
        for (int commands = 1 + world.random.nextInt(6);
                commands > 0 && !node.engine.admit(Admission.Work.OTHER).waits();
                commands--) {
            world.pick(weighted).action().accept(client, history.model());
        }
        node.engine.invariantsHold();
        if (node.engine.admit(Admission.Work.OTHER).waits()) {
            world.coverage.hit("stalled");
        }
        if (!world.oneIn(4)) {
            long address = node.engine.flush();
            history.flushed(address);
            if (world.awaitsCommits) {
                node.engine.awaited(address);
            }
        }
    }

    private void disturb() {
        switch (world.random.nextInt(300)) {
            case 0, 1 -> faults.armAny();
            case 2 -> faults.fillDisk();
            case 3, 4 -> faults.freeDisk();
            case 7, 8, 9, 10, 11, 12 -> {
                mayFallBehind();
                setSpeeds(List.of(0, 1, 4, 4, 16, 16));
            }
            case 13 -> {
                mayFallBehind();
                node.jump(world.random.nextLong(world.oneIn(10) ? Delays.MAX_MILLIS : 100_000));
            }
            case 14, 15 -> idle();
            case 16 -> rest();
            case 17, 18, 19 -> node.stepClock(world.drawClockStep());
            case 20, 21, 22 -> {
                if (!world.keyedPlans.isEmpty() || world.hasPops) {
                    rest();
                }
            }
            default -> {}
        }
    }

    private void mayFallBehind() {
        world.strainedFromMillis = Math.min(world.strainedFromMillis, node.uptimeMillis() + SCAN_PATIENCE_MILLIS);
    }

    private void setSpeeds(List<Integer> choices) {
        Scheduler scheduler = node.scheduler;
        scheduler.engine.setSpeed(8);
        List.of(scheduler.sync, scheduler.reads, scheduler.maintenance)
                .forEach(lane -> lane.setSpeed(world.pick(choices)));
    }

    /** Leaves the broker to its checkpoints and reclamation for a while, faults and all. */
    private void idle() {
        setSpeeds(List.of(1, 4));
        node.run(world.random.nextInt(15_000));
    }

    /** Gives the broker a sound disk with room, after which it must catch up with everything by itself. */
    private void rest() {
        faults.disarm();
        faults.freeDisk();
        setSpeeds(List.of(1, 4));
        node.run(0);
        long address = node.engine.flush();
        history.flushed(address);
        node.run(REST_MILLIS);
        if (node.failure() == null) {
            require(node.engine.committedAddress() >= address, "address %d never commits", address);
            require(client.mayPublish(), "publishers stay blocked: %s", node.engine.problems());
            history.committed(address);
            history.synced();
            Channels.list(client, true);
            Audit.requireAtRest(client);
            KeyedUse.requireAtRest(client);
            PopUse.requireAtRest(client);
            world.strainedFromMillis = Long.MAX_VALUE;
        }
    }

    private void stop() throws IOException {
        setSpeeds(List.of(1, 4));
        long address = node.engine.flush();
        history.flushed(address);
        stopping = true;
        if (node.stop()) {
            world.coverage.hit("clean stop");
            require(node.engine.committedAddress() >= address, "the broker stopped short of address %d", address);
            noteCommits();
            history.synced();
            faults.disarm();
            node.engine.close();
            require(faults.errorInjected() || disk.openFiles() == 0, "files are left open");
        }
    }

    private void requireNothingMoreCommits() {
        setSpeeds(List.of(1));
        node.run(0);
        long committed = node.engine.committedAddress();
        require(node.failure() != null, "the engine outlives a failed sync");
        node.run(2000);
        require(node.engine.flush() > committed, "a flush succeeds after a failed sync");
        require(node.engine.committedAddress() == committed, "something commits after a failed sync");
    }

    private void noteCommits() {
        history.committed(node.engine.committedAddress());
        if (world.options.store().syncEachCommit()) {
            history.synced();
        }
    }

    private void finish() throws IOException {
        finishing = true;
        faults.freeDisk();
        recover(false);
        rest();
        Audit.run(client);
        world.plans.forEach(plan -> Topology.delete(client, history.model(), plan));
        requireSpaceComesBack(node, disk);
    }

    /** Waits until a disk holds no more than spares, checkpoints and the end of the log. */
    static void requireSpaceComesBack(Node emptied, SimulatedDisk itsDisk) {
        for (int waitedMillis = 0; !isBare(itsDisk.names()); waitedMillis += 5000) {
            require(waitedMillis < MAX_RECLAIM_MILLIS, "an empty broker keeps %s", itsDisk.names());
            emptied.run(5000);
            require(emptied.failure() == null, "the engine failed: %s", emptied.failure());
        }
        require(emptied.engine.problems().isEmpty(), "the broker reports %s", emptied.engine.problems());
    }

    private static boolean isBare(List<String> names) {
        return FileKind.PACK.among(names).isEmpty()
                && FileKind.INDEX.among(names).isEmpty()
                && FileKind.PAGES.among(names).isEmpty()
                && FileKind.SEGMENT.among(names).size() <= 2
                && names.size() <= 13;
    }
}
