package dev.braidmq.server.cluster;

import static dev.braidmq.broker.fixture.Http.statusWithoutCredentials;
import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.server.PasswordReset;
import dev.braidmq.server.Server;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who may come in through each node, and the way back in when nobody can. */
class AccessTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aSecuredClusterAsksLoopbackAtEveryNodeAndALostPasswordIsSetOnOne() throws Exception {
        Node early = cluster.node("n3");
        early.start();
        assertThat(statusWithoutCredentials(early.address("http"), "/metrics")).isEqualTo(503);
        Node leader = cluster.start();
        List<Node> followers = cluster.followers();
        Node follower = followers.get(0);
        assertThat(statusWithoutCredentials(follower.address("nsq-http"), "/stats"))
                .isEqualTo(200);
        Client forwarded = follower.client();
        forwarded.queue("orders");
        forwarded.fill("orders", "kept");

        leader.http().importUser("guest", "soon forgotten", "administrator");

        assertThat(forwarded.awaitClose()).startsWith("connection 320");
        assertThat(statusWithoutCredentials(follower.address("nsq-http"), "/stats"))
                .isEqualTo(401);
        eventually(() -> assertThat(statusWithoutCredentials(follower.address("http"), "/metrics"))
                .isEqualTo(401));

        followers.forEach(Node::stop);
        leader.stop();
        assertThatThrownBy(() -> new PasswordReset(leader.dataDir())).hasMessageContaining("node of a cluster");
        leader.wipe("cluster");
        new PasswordReset(leader.dataDir()).set("guest", "guest", false);
        leader.set("cluster-seed", true);
        for (Node other : followers) {
            other.wipe("");
        }
        cluster.start();
        assertThat(follower.client().drain("orders")).containsExactly("kept");
    }

    /** Every port but the cluster's is off, so nothing really listens beyond loopback. */
    @Test
    void aClusterThatWouldLetNobodyInStopsAndSaysWhatToSet() throws Exception {
        Map<String, String> settings = Server.SETTINGS.everyPort("off");
        settings.putAll(Map.of(
                "data-dir",
                cluster.file("only").toString(),
                "node-id",
                "only",
                "cluster",
                "only=" + cluster.node("n1").address,
                "cluster-secret-file",
                cluster.file("secret").toString(),
                "bind",
                "0.0.0.0"));
        assertStops(settings);

        settings.putAll(Map.of("bind", "127.0.0.1", "http-port", "0"));
        try (Broker onLoopback = Server.start(Server.SETTINGS.of(settings))) {
            var guest = new Http(onLoopback.addresses().get("http"), "guest", "guest");
            eventually(() -> assertThat(guest.status("/api/users")).isEqualTo(200));
        }

        // Now it has data, with guest as its only user.
        settings.putAll(Map.of("bind", "0.0.0.0", "http-port", "off"));
        assertStops(settings);
    }

    private static void assertStops(Map<String, String> settings) throws Exception {
        try (Broker refused = Server.start(Server.SETTINGS.of(settings))) {
            assertThat(refused.stopped())
                    .failsWithin(Duration.ofMinutes(1))
                    .withThrowableOfType(ExecutionException.class)
                    .withMessageContainingAll("nobody could log in", "BRAID_DEFAULT_USER");
        }
    }
}
