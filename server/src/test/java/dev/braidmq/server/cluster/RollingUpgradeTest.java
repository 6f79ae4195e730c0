package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.Release;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.rig.Format3Counter;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three nodes go from this release to a stand-in for a later one, which has a record of format 3. */
class RollingUpgradeTest {
    private static final String LATER = "99.0";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    /** The later release's feature in each node's present engine. */
    private final Map<Node, Format3Counter> counters = new ConcurrentHashMap<>();

    @Test
    void nodesAreUpgradedOneAtATimeUnderLoadAndNothingIsLost() throws Exception {
        Node first = cluster.start();
        Node second = cluster.followers().get(0);
        Node last = cluster.followers().get(1);
        try (QueueLoad load = new QueueLoad(cluster)) {
            restart(first, later(first), load);
            restart(second, later(second), load);
            cluster.handTo(first);
            load.awaitProgress();
            eventually(() -> assertThat(first.status().findValuesAsText("version"))
                    .containsExactlyInAnyOrder(LATER, LATER, Release.CURRENT.version()));
            assertThat(first.http().send("GET", "/metrics", null).body())
                    .contains(
                            "braid_cluster_format_level 2",
                            "braid_cluster_member_info{member=\"" + second.name + "\",version=\"99.0\"} 1",
                            "braid_cluster_member_newest_format{member=\"" + last.name + "\"} 2");

            // A member that is down holds the level, so one that was upgraded, and has led, can still go back.
            last.stop();
            eventually(() ->
                    assertThat(first.row(last.name).path("state").asText()).isEqualTo("unreachable"));
            load.awaitProgress();
            restart(last, Release.CURRENT, load);
            assertThat(counters.values()).extracting(Format3Counter::count).containsOnly(0L);
            restart(first, Release.CURRENT, load);
            restart(first, later(first), load);
            assertLevel(2);

            restart(last, later(last), load);
            eventually(() -> assertLevel(3));
            awaitCountsAbove(0);

            // The new record outlives the node that logged it, whose folder the earlier release now refuses.
            Node leader = cluster.leader();
            long replicated = counters.get(cluster.followers().get(0)).count();
            leader.stop();
            assertThatThrownBy(leader.install(Release.CURRENT)::start)
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("newer");
            restart(leader, later(leader), load);
            awaitCountsAbove(replicated);

            load.assertNothingLost();
        }
    }

    private Release later(Node node) {
        Supplier<ExtraFeature> feature = () -> {
            Format3Counter counter = new Format3Counter();
            counters.put(node, counter);
            return counter;
        };
        return new Release(LATER, Format3Counter.FORMATS, List.of(feature));
    }

    /** Does what the manual says for one node. */
    private void restart(Node node, Release release, QueueLoad load) throws Exception {
        node.stop();
        node.install(release).start();
        cluster.leader();
        eventually(
                () -> assertThat(node.row(node.name).path("voting").asBoolean()).isTrue());
        load.awaitProgress();
    }

    private void assertLevel(int level) throws IOException {
        for (Node node : cluster.all()) {
            assertThat(node.status().path("format_level").asInt()).as(node.name).isEqualTo(level);
        }
    }

    private void awaitCountsAbove(long count) {
        eventually(() -> assertThat(counters.values())
                .hasSize(3)
                .allSatisfy(counter -> assertThat(counter.count()).isGreaterThan(count)));
    }
}
