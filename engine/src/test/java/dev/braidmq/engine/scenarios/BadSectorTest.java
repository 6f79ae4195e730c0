package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An I/O error that stays is damage like any other, and one that passes leaves no trace. */
class BadSectorTest {
    /** The minute of failing, and the waits of those who try again. */
    private static final long VERDICT_MILLIS = 85_000;

    private final TestBroker broker = new TestBroker();

    BadSectorTest() throws IOException {}

    @Test
    void aDelayOnABadSectorIsSetAsideAloneAndCanBeGivenUp() throws IOException {
        delayTenAndBreak(4);

        broker.run(10_000 + VERDICT_MILLIS);

        assertThat(broker.drain("later").ids).containsExactly(0, 1, 2, 3, 5, 6, 7, 8, 9);
        assertThat(theDamage().cause()).contains("for a minute", ".seg", "Input/output error");
        assertThat(broker.giveUp(theDamage())).isOne();
        broker.run(61_000);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(broker.session().exchanges().delayedCount("later")).isZero();
    }

    @Test
    void anErrorThatPassesWithinAMinuteKeepsTheOrder() throws IOException {
        delayTenAndBreak(4);
        broker.run(60_000);

        broker.disk.mend();
        broker.run(VERDICT_MILLIS);

        assertThat(broker.drain("later").ids).isEqualTo(ids(0, 10));
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void whatCanBeReadAgainGoesOnByItself() throws IOException {
        delayTenAndBreak(4);
        broker.run(10_000 + VERDICT_MILLIS);
        broker.drain("later");

        broker.disk.mend();
        broker.run(11_000);

        assertThat(broker.drain("later").ids).containsExactly(4);
        assertThat(broker.engine().damage().all()).isEmpty();
    }

    @Test
    void aFileThatCannotBeOpenedIsNoDamage() throws IOException {
        delayTenAndBreak(4);
        broker.disk.mend();
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.OPEN && name.endsWith(".seg")) {
                throw new FileSystemException(name, null, "Too many open files");
            }
        });

        broker.run(2 * VERDICT_MILLIS);

        assertThat(broker.engine().problems()).anyMatch(line -> line.contains("Too many open files"));
        assertThat(broker.engine().damage().all()).isEmpty();
    }

    @Test
    void reclamationGoesOnBeyondAnIndexPageOnABadSector() throws IOException {
        broker.declare("q");
        broker.publish("q", 0, 400);
        restart();
        broker.disk.breakAt(Collections.max(FileKind.INDEX.among(broker.disk.names())), FileHeader.BYTES);
        broker.run(RECLAIM_MILLIS + VERDICT_MILLIS);

        assertChurnIsReclaimed();

        assertThat(theDamage().kind()).isEqualTo(DamageView.Kind.INDEX_PAGE);
        long dropped = broker.giveUp(theDamage());
        assertThat(broker.drain("q").ids).hasSize(400 - (int) dropped).isSorted();
    }

    @Test
    void reclamationGoesOnBeyondAMessageThatItCannotPack() throws IOException {
        broker.declare("q");
        broker.declare("gone");
        broker.publish("q", 0, 3);
        broker.publish("gone", 1000, 1600);
        broker.session().queues().purge("gone");
        restart();
        breakBody(1);
        broker.run(RECLAIM_MILLIS + VERDICT_MILLIS);

        assertChurnIsReclaimed();

        assertThat(broker.giveUp(theDamage())).isOne();
        assertThat(broker.drain("q").ids).containsExactly(0, 2);
    }

    @Test
    void anIndexFileIsCompactedOnceAnErrorHasPassed() throws IOException {
        broker.declare("q");
        broker.declare("gone");
        broker.publish("q", 0, 10);
        broker.publish("gone", 1000, 1200);
        restart();
        String mostlyDead = Collections.min(FileKind.INDEX.among(broker.disk.names()));
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ && name.equals(mostlyDead)) {
                throw new IOException("cannot read " + name);
            }
        });
        broker.session().queues().purge("gone");
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.disk.names()).contains(mostlyDead);

        broker.disk.setHook((step, name) -> {});
        broker.run(RECLAIM_MILLIS);

        assertThat(broker.disk.names()).doesNotContain(mostlyDead);
        assertThat(broker.drain("q").ids).isEqualTo(ids(0, 10));
    }

    private void delayTenAndBreak(int brokenId) throws IOException {
        broker.declareDelayed("later");
        ids(0, 10)
                .forEach(id -> broker.publish(
                        "later", "", TestMessage.of(id, BODY_BYTES).delayedBy(10_000)));
        restart();
        breakBody(brokenId);
    }

    private void assertChurnIsReclaimed() {
        long usedBytes = broker.disk.usedBytes();
        broker.declare("churn");
        broker.publish("churn", 1000, 5000);
        broker.drain("churn");
        broker.run(2 * RECLAIM_MILLIS);
        assertThat(broker.disk.usedBytes() - usedBytes).isLessThan(4000L * BODY_BYTES / 4);
    }

    private DamageView theDamage() {
        broker.run(2000);
        List<DamageView> all = broker.engine().damage().all();
        assertThat(all).hasSize(1);
        return all.get(0);
    }

    private void restart() throws IOException {
        broker.commit();
        broker.stop();
        broker.start();
    }

    private void breakBody(int id) {
        String body = ISO_8859_1.decode(TestMessage.of(id, BODY_BYTES).body()).toString();
        for (String name : FileKind.SEGMENT.among(broker.disk.names())) {
            int position = new String(broker.disk.contents(name), ISO_8859_1).indexOf(body);
            if (position >= 0) {
                broker.disk.breakAt(name, position);
                return;
            }
        }
        throw new AssertionError("no segment has that message");
    }
}
