package dev.braidmq.engine.keyed;

import static dev.braidmq.engine.keyed.Jobs.FAIR;
import static dev.braidmq.engine.keyed.Jobs.ORDER;
import static dev.braidmq.engine.keyed.Jobs.with;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyed.Jobs.Worker;
import dev.braidmq.engine.rig.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FairByTest {
    private final Jobs jobs = new Jobs();
    private final TestBroker broker = jobs.broker;

    FairByTest() throws IOException {}

    @Test
    void oneTenantsBacklogDoesNotDelayAnother() {
        jobs.declare(FAIR);
        jobs.publish(2000, id -> "large");
        jobs.publish("small", "", "small", "");

        List<Integer> ids = jobs.consume(0, true).ids;

        assertThat(ids).hasSize(2004).startsWith(0, 2000, 2001, 1, 2002, 2003, 2, 3);
    }

    @Test
    void aStreamOfNewKeysDoesNotStarveAnOldOne() {
        jobs.declare(FAIR);
        jobs.publish(10, id -> "old");
        Worker worker = jobs.consume(1, false);

        for (int i = 0; i < 20; i++) {
            jobs.publish("new" + i);
            jobs.settle(worker, worker.ids.get(i), Verdict.ACKNOWLEDGE);
        }

        assertThat(worker.ids).containsSubsequence(0, 1, 2, 3, 4);
    }

    @Test
    void theLimitCountsWhatWasOutBeforeItAndNotWhatWaitsForARetry() {
        jobs.declare(ORDER);
        List.of("a", "b", "c", "d").forEach(key -> jobs.publish(key, "one", 0, 0));
        jobs.publish("e", "other", 0, 0);
        Worker first = jobs.get();
        jobs.setPolicy(with(FAIR, "fair-max-in-flight", 2));

        Worker worker = jobs.consume(0, false);
        assertThat(worker.ids).containsExactly(1, 4);
        first.leases.defer(first.tags.get(0), 60_000);
        broker.run(0);

        assertThat(worker.ids).containsExactly(1, 4, 2);
    }

    @Test
    void aMessageThatExpiresUnderATenantAtItsLimitFreesItsKey() {
        jobs.declare(with(with(with(ORDER, FAIR), "fair-max-in-flight", 1), "message-ttl", 60_000));
        Worker worker = jobs.consume(0, false);
        jobs.publish("a", "busy", 0, 0);
        jobs.publish("b", "busy", 0, 0);
        broker.run(0);
        broker.node().jump(30_000);
        broker.run(1);
        jobs.publish("b", "idle", 0, 0);
        broker.run(0);
        assertThat(worker.ids).containsExactly(0);

        broker.node().jump(31_000);
        broker.run(100);

        assertThat(worker.ids).containsExactly(0, 2);
    }

    @Test
    void theReportNamesTheLargestKeysAndTheOldestBlockedOne() {
        jobs.declare(ORDER);
        jobs.publish("held", "held", "large", "large", "large", "");
        jobs.get();

        KeyReport report = jobs.report();

        assertThat(report.estimated()).isFalse();
        assertThat(report.byOrder())
                .extracting(KeyReport.KeyStatus::key, KeyReport.KeyStatus::ready, KeyReport.KeyStatus::out)
                .containsExactly(tuple("large", 3L, 0L), tuple("held", 1L, 1L));
        assertThat(report.oldestBlocked().status().key()).isEqualTo("held");
        assertThat(report.oldestBlocked().reason()).isEqualTo(KeyReport.Reason.UNACKNOWLEDGED);
    }

    @Test
    void theReportSamplesALargeBacklogThatNobodyConsumes() {
        jobs.declare(FAIR);
        jobs.publish(12_000, id -> id > 4000 && id % 2 == 0 ? "large" : "small" + id);

        KeyReport report = jobs.report();

        assertThat(report.estimated()).isTrue();
        assertThat(report.byFairness().get(0).key()).isEqualTo("large");
        assertThat(report.byFairness().get(0).ready()).isBetween(3400L, 4600L);
        assertThat(report.byFairness().get(1).ready()).isEqualTo(1);
        assertThat(report.oldestBlocked()).isNull();
    }

    @Test
    void aQueueWithoutKeysHasNoReport() {
        jobs.declare(Map.of());

        assertThatThrownBy(jobs::report).hasMessageContaining("give it order-by or fair-by");
    }
}
