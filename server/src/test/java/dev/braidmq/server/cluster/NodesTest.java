package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster, as RabbitMQ's tools see it. */
class NodesTest {
    private static final String CRITICAL = "/api/health/checks/node-is-quorum-critical";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void eachNodeIsListedWithItsOwnFiguresAndAnswersItsOwnChecks() throws Exception {
        for (int number = 1; number <= 3; number++) {
            cluster.node("n" + number).set("max-connections", 100 + number);
        }
        Node leader = cluster.start();
        Node staying = cluster.followers().get(0);
        Node leaving = cluster.followers().get(1);
        String ownPort =
                "/api/health/checks/port-listener/" + staying.address("amqp").getPort();

        eventually(() -> {
            assertThat(staying.http()
                            .get("/api/nodes")
                            .valueStream()
                            .map(row -> row.path("name").asText() + " " + row.path("sockets_total") + " "
                                    + row.has("disk_free")))
                    .containsExactly("braid@n1 101 true", "braid@n2 102 true", "braid@n3 103 true");
            assertThat(staying.http().status(ownPort)).isEqualTo(200);
            assertThat(leader.http().status(ownPort)).isEqualTo(503);
            assertThat(staying.http().status(CRITICAL)).isEqualTo(200);
        });
        eventually(() -> staying.http().put("/api/queues/%2F/q", Map.of("type", "quorum")));

        for (int number = 0; number < 20; number++) {
            String path = "/api/queues/%2F/large" + number;
            eventually(() -> staying.http().put(path, Map.of("arguments", Map.of("note", "x".repeat(10_000)))));
        }
        staying.stop();
        staying.set("memory-budget", "128KiB").start();
        cluster.leader();
        eventually(() -> assertThat(staying.http()
                        .get("/api/braid/v1/status")
                        .get("problems")
                        .toString())
                .contains("node " + staying.name + " is short of memory"));

        leaving.stop();

        eventually(() -> {
            assertThat(staying.http().get("/api/nodes/braid@" + leaving.name).toString())
                    .isEqualTo("{\"name\":\"braid@" + leaving.name + "\",\"type\":\"disc\",\"running\":false}");
            JsonNode queue = staying.http().get("/api/queues/%2F/q");
            assertThat(queue.get("members")).hasSize(3);
            assertThat(queue.get("online").valueStream().map(JsonNode::asText))
                    .containsExactlyInAnyOrder("braid@" + leader.name, "braid@" + staying.name);
            for (Node node : new Node[] {leader, staying}) {
                assertThat(node.http().send("GET", CRITICAL, null).refusal())
                        .startsWith("503 the cluster would have no majority");
            }
        });
    }
}
