package dev.braidmq.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.workload.AbandonedDelays;
import dev.braidmq.engine.simulation.workload.DeadLetterUse;
import dev.braidmq.engine.simulation.workload.Delays;
import dev.braidmq.engine.simulation.workload.KeyUse;
import dev.braidmq.engine.simulation.workload.KeyedUse;
import dev.braidmq.engine.simulation.workload.LinkUse;
import dev.braidmq.engine.simulation.workload.OrderUse;
import dev.braidmq.engine.simulation.workload.PopUse;
import dev.braidmq.engine.simulation.world.Coverage;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Damages what simulations leave behind. Whatever records that costs, the salvaged copy must be a sound folder. */
class SalvageTest {
    private static final int SEEDS = Integer.getInteger("salvage.seeds", 10);
    private static final int TRIALS_PER_SEED = 6;
    private static final int MAX_ROUNDS = 100;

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
                    if (findings.stream().anyMatch(finding -> finding.contains("at address 0:"))) {
                        addDefaultVhost(copy, simulation.world());
                    }
                    requireSound(copy, simulation.world());
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError("seed " + seed + " fails: " + e + "\nafter " + findings, e);
                }
            }
        }
    }

    /** The same folders hold every kind of state, so they also show that no damage is beyond a running broker. */
    @Test
    void aRunningBrokerGetsRidOfAllDamage() throws IOException {
        Coverage coverage = new Coverage();
        for (int seed = 0; seed < SEEDS; seed++) {
            Simulation simulation = new Simulation(seed, coverage);
            simulation.runFaultyLives();
            World world = simulation.world();
            TestBroker broker = new TestBroker(simulation.disk().copy(), world.options);
            try {
                flipBelowTheCheckpoint(broker, world);
                giveUpAll(broker, world);
                deleteVhosts(broker);
                Keys keys = broker.session().keys();
                for (int database = 0; database < Keyspace.DATABASES; database++) {
                    keys.select(database);
                    keys.begin(false);
                    keys.flush();
                    keys.end();
                }
                requireEmptied(broker, world);
            } catch (IOException | RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + " fails: " + e, e);
            }
        }
        assertThat(coverage.counts()).containsKeys("gave up MESSAGE", "gave up INDEX_PAGE");
    }

    private static void flipBelowTheCheckpoint(TestBroker broker, World world) throws IOException {
        broker.stop();
        List<String> names = new ArrayList<>(FileKind.SEGMENT.among(broker.disk.names()));
        names.remove(names.size() - 1);
        names.addAll(FileKind.PACK.among(broker.disk.names()));
        names.addAll(FileKind.INDEX.among(broker.disk.names()));
        for (int flips = names.isEmpty() ? 0 : 12; flips > 0; flips--) {
            flipIn(world.pick(names), broker.disk, world);
        }
        broker.start();
    }

    /** Marking finds the damaged pages and links that no reader comes to. */
    private static void giveUpAll(TestBroker broker, World world) {
        broker.node().jump(1000 * Delays.MAX_MILLIS);
        for (int round = 0; round == 0 || !broker.engine().damage().all().isEmpty(); round++) {
            assertThat(round).as("%s", broker.engine().problems()).isLessThan(MAX_ROUNDS);
            while (!broker.engine().damage().all().isEmpty()) {
                DamageView first = broker.engine().damage().all().get(0);
                world.coverage.hit("gave up " + first.kind());
                broker.giveUp(first);
                broker.engine().invariantsHold();
            }
            broker.run(TestBroker.RECLAIM_MILLIS);
            for (Plan plan : world.plans) {
                if (!plan.isTopic()) {
                    broker.session().queues().declare(plan.name(), plan.spec());
                    broker.drain(plan.name());
                }
            }
            broker.run(2000);
        }
    }

    /** Most flips go to the newest segments, whose records no checkpoint makes up for. */
    private static SimulatedDisk damaged(Simulation simulation) {
        World world = simulation.world();
        SimulatedDisk disk = simulation.disk().copy();
        List<String> segments = FileKind.SEGMENT.among(disk.names());
        List<String> newest = segments.subList(Math.max(0, segments.size() - 4), segments.size());
        for (int flips = 1 + world.random.nextInt(30); flips > 0; flips--) {
            flipIn(world.pick(world.oneIn(4) ? disk.names() : newest), disk, world);
        }
        return disk;
    }

    private static void flipIn(String name, SimulatedDisk disk, World world) {
        byte[] bytes = disk.contents(name);
        if (bytes.length > FileHeader.BYTES) {
            bytes[world.random.nextInt(FileHeader.BYTES, bytes.length)] ^= (byte) (1 << world.random.nextInt(8));
            disk.overwrite(name, bytes);
        }
    }

    /** Without the start of its log and both checkpoints, a copy has no vhost until an operator makes one. */
    private static void addDefaultVhost(SimulatedDisk copy, World world) throws IOException {
        Node node = new Node(copy, world.options, 1, Node.START_MILLIS);
        node.engine.start();
        node.engine.vhosts().add("/", Actor.BROKER);
        assertThat(node.stop()).isTrue();
        node.engine.close();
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
        KeyUse.takeAll(broker.session().keys(), world);
        deleteVhosts(broker);
        KeyUse.requireNoMemory(broker.session().keys());
        requireEmptied(broker, world);
    }

    /** Keys outlast the loss of their vhost, and come back with it. */
    private static void deleteVhosts(TestBroker broker) {
        for (String vhost : List.of(
                LinkUse.VHOST,
                OrderUse.VHOST,
                KeyedUse.VHOST,
                PopUse.VHOST,
                DeadLetterUse.VHOST,
                AbandonedDelays.VHOST)) {
            broker.engine().vhosts().add(vhost, Actor.BROKER);
            broker.engine().vhosts().delete(vhost, Actor.BROKER);
        }
        // A deletion takes some turns, and the keys go in the last.
        broker.run(0);
    }

    private static void requireEmptied(TestBroker broker, World world) {
        world.plans.forEach(plan -> broker.session().queues().delete(plan.name(), false, false));
        Topic.allIn(broker.session().rights().vhost())
                .forEach(topic -> broker.session().topics().delete(topic.name()));
        broker.run(0);
        broker.session().backlogs().purgeUndeliverable("all");
        Simulation.requireSpaceComesBack(broker.node(), broker.disk);
    }
}
