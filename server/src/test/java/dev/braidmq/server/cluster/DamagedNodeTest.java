package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Client;
import dev.braidmq.server.fixture.Flips;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Damage is one node's, and giving up is the whole cluster's. */
class DamagedNodeTest {
    private static final String DAMAGE = "/api/braid/v1/damage";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void anotherNodeServesItsOwnCopyAndWhatTheLeaderGivesUpGoesOnAll() throws Exception {
        Client client = cluster.start().client();
        client.queue("kept");
        client.fill("kept", "<first>");
        client.queue("lost");
        client.fill("lost", "<second>", "after");
        cluster.awaitAgreement();
        Node damaged = cluster.followers().get(0);
        Node sound = cluster.followers().get(1);
        // What no checkpoint covers, the node would take from Ratis's log again.
        List<String> earlier = checkpointsOf(damaged);
        eventually(() -> assertThat(checkpointsOf(damaged)).anyMatch(name -> !earlier.contains(name)));
        damaged.stop();
        Flips.flip(damaged.dataDir(), "<first>");
        Flips.flip(damaged.dataDir(), "<second>");
        damaged.start();
        cluster.handTo(damaged);

        assertThat(damaged.client().attempt(reader -> reader.get("lost"))).startsWith("channel 541");
        eventually(() -> assertThat(sound.http().get(DAMAGE).at("/0/problem").asText())
                .contains("queue 'lost'", "empty data folder", "give-up"));
        String id = sound.http().get(DAMAGE).at("/0/id").asText();
        assertThat(sound.http()
                        .post(DAMAGE + "/" + id + "/give-up", Map.of())
                        .path("dropped")
                        .asLong())
                .isOne();
        assertThat(damaged.http().status("/health")).isEqualTo(200);

        cluster.handTo(sound);
        assertThat(sound.client().drain("lost")).containsExactly("after");
        assertThat(sound.client().drain("kept")).containsExactly("<first>");
        // It has no figures while it opens its folder anew.
        eventually(() ->
                assertThat(damaged.http().send("GET", "/metrics", null).body()).contains("braid_damage_set_aside 0\n"));
    }

    private static List<String> checkpointsOf(Node node) throws IOException {
        try (Stream<Path> files = Files.list(node.dataDir())) {
            return files.map(Path::toString)
                    .filter(name -> name.endsWith(".ckp"))
                    .toList();
        }
    }
}
