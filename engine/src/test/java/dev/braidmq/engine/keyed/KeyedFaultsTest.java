package dev.braidmq.engine.keyed;

import static dev.braidmq.engine.keyed.Jobs.FAIR;
import static dev.braidmq.engine.keyed.Jobs.NAME;
import static dev.braidmq.engine.keyed.Jobs.ORDER;
import static dev.braidmq.engine.keyed.Jobs.with;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyed.Jobs.Worker;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Damage and a full disk stop only what they must. */
class KeyedFaultsTest {
    private final Jobs jobs =
            new Jobs(TestBroker.options(16L * TestBroker.SEGMENT_BYTES, TestBroker.SEGMENT_BYTES, 100));
    private final TestBroker broker = jobs.broker;

    KeyedFaultsTest() throws IOException {}

    @Test
    void aMessageWhoseKeyCannotBeReadStopsAllAfterItUntilItIsGivenUp() throws IOException {
        jobs.declare(ORDER);
        jobs.publish("a", "a", "b", "c");
        restartWithDamageTo(2);
        Worker worker = jobs.consume(0, false);
        jobs.settle(worker, 0, Verdict.ACKNOWLEDGE);
        broker.run(2000);
        assertThat(worker.ids).containsExactly(0, 1);

        broker.giveUp(broker.engine().damage().all().get(0));

        assertThat(worker.ids).containsExactly(0, 1, 3);
        assertThat(worker.failures).isEmpty();
    }

    @Test
    void withoutAnOrderItStopsNothingElse() throws IOException {
        jobs.declare(FAIR);
        jobs.publish("a", "a", "a");
        restartWithDamageTo(1);

        Worker worker = jobs.consume(0, true);
        broker.run(25_000);

        assertThat(worker.ids).containsExactly(0, 2);
        assertThat(broker.count(NAME)).isEqualTo(1);
    }

    @Test
    void damagedScratchIsOnlyBuiltAgain() throws IOException {
        Jobs small = new Jobs(TestBroker.SMALL.withKeyCache(16 << 10));
        small.declare(ORDER);
        small.publish(1000, id -> "a");
        Worker holder = small.get();
        Worker worker = small.consume(0, true);
        small.broker.run(TestBroker.RECLAIM_MILLIS);
        List<String> files = FileKind.PAGES.among(small.broker.disk.names());
        assertThat(files).isNotEmpty();
        for (String name : files) {
            byte[] bytes = small.broker.disk.contents(name);
            for (int at = FileHeader.BYTES; at < bytes.length; at += 50) {
                bytes[at] ^= 1;
            }
            small.broker.disk.overwrite(name, bytes);
        }

        holder.settle(0, Verdict.ACKNOWLEDGE);
        small.broker.run(10_000);

        assertThat(worker.ids).isEqualTo(ids(1, 1000));
        assertThat(worker.failures).isEmpty();
    }

    @Test
    void scratchGoesWithItsQueueAndAtAStart() throws IOException {
        for (boolean restarts : new boolean[] {true, false}) {
            jobs.declare(FAIR);
            jobs.publish(500, id -> "tenant" + id % 50);
            jobs.get();
            broker.run(TestBroker.RECLAIM_MILLIS);
            assertThat(FileKind.PAGES.among(broker.disk.names())).isNotEmpty();

            if (restarts) {
                broker.cutPowerAndStart();
            } else {
                broker.session().queues().delete(NAME, false, false);
            }
            broker.run(TestBroker.RECLAIM_MILLIS);

            assertThat(FileKind.PAGES.among(broker.disk.names())).isEmpty();
        }
    }

    @Test
    void consumersDrainAQueueInTheDisksReserve() {
        jobs.declare(with(ORDER, FAIR));
        jobs.publish(3000, id -> "key" + id % 7);
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.disk.fill(5L * TestBroker.SEGMENT_BYTES);
        broker.run(200);
        assertThat(broker.engine().problems()).singleElement().asString().contains("kept for consuming");

        Worker worker = jobs.consume(0, true);
        broker.run(5000);

        assertThat(worker.ids).containsExactlyInAnyOrderElementsOf(ids(0, 3000));
    }

    private void restartWithDamageTo(int id) throws IOException {
        broker.commit();
        broker.stop();
        jobs.flip(id);
        broker.start();
    }
}
