package dev.braidmq.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.workload.DeadLetterUse;
import dev.braidmq.engine.simulation.workload.Delays;
import dev.braidmq.engine.simulation.workload.KeyUse;
import dev.braidmq.engine.simulation.workload.LinkUse;
import dev.braidmq.engine.simulation.workload.OrderUse;
import dev.braidmq.engine.simulation.world.Coverage;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Damages what simulations leave behind. Whatever records that costs, the salvaged copy must be a sound folder. */
class SalvageTest {
    private static final int SEEDS = Integer.getInteger("salvage.seeds", 20);
    private static final int TRIALS_PER_SEED = 6;

    @Test
    void aSalvagedCopyOpensAndServesAllThatItCounts() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Simulation simulation = new Simulation(seed, new Coverage());
            simulation.runFaultyLives();
            for (int trial = 0; trial < TRIALS_PER_SEED; trial++) {
                List<String> findings = new ArrayList<>();
                try {
                    SimulatedDisk copy = new SimulatedDisk(0);
                    new DataInspector(damaged(simulation), findings::add).copyTo(copy);
                    requireSound(copy, simulation.world());
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError("seed " + seed + " fails: " + e + "\nafter " + findings, e);
                }
            }
        }
    }

    /** Most flips go to the newest segments, whose records no checkpoint makes up for. */
    private static SimulatedDisk damaged(Simulation simulation) {
        World world = simulation.world();
        SimulatedDisk disk = simulation.disk().copy();
        List<String> segments = FileKind.SEGMENT.among(disk.names());
        List<String> newest = segments.subList(Math.max(0, segments.size() - 4), segments.size());
        for (int flips = 1 + world.random.nextInt(30); flips > 0; flips--) {
            String name = world.pick(world.oneIn(4) ? disk.names() : newest);
            byte[] bytes = disk.contents(name);
            if (bytes.length > FileHeader.BYTES) {
                bytes[world.random.nextInt(FileHeader.BYTES, bytes.length)] ^= (byte) (1 << world.random.nextInt(8));
                disk.overwrite(name, bytes);
            }
        }
        return disk;
    }

    private static void requireSound(SimulatedDisk copy, World world) throws IOException {
        List<String> findings = new ArrayList<>();
        assertThat(new DataInspector(copy, findings::add).isSound())
                .as("the copy has %s", findings)
                .isTrue();
        TestBroker broker = new TestBroker(copy, world.options);
        broker.node().jump(1000 * Delays.MAX_MILLIS);
        broker.run(200);
        for (Plan plan : world.plans) {
            if (!plan.isTopic()) {
                long count = broker.session()
                        .queues()
                        .declare(plan.name(), plan.spec())
                        .messages();
                Inbox inbox = broker.drain(plan.name());
                assertThat(inbox.failures).isEmpty();
                assertThat(inbox.ids).hasSizeLessThanOrEqualTo((int) count);
                assertThat(broker.count(plan.name())).isZero();
            }
        }
        // Keys outlast the loss of their vhost, and come back with it.
        for (String vhost : List.of(LinkUse.VHOST, OrderUse.VHOST, DeadLetterUse.VHOST)) {
            broker.engine().vhosts().add(vhost);
            broker.engine().vhosts().delete(vhost);
        }
        KeyUse.takeAll(broker.session().keys(), world);
        KeyUse.requireNoMemory(broker.session().keys());
        world.plans.forEach(plan -> broker.session().queues().delete(plan.name(), false, false));
        broker.session()
                .topics()
                .list()
                .forEach(topic -> broker.session().topics().delete(topic.name()));
        broker.run(0);
        broker.session().backlogs().purgeUndeliverable("all");
        Simulation.requireSpaceComesBack(broker.node(), copy);
    }
}
