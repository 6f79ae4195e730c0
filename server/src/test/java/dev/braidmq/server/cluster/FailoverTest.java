package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.MessageProperties;
import dev.braidmq.broker.Release;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.engine.rig.Format3Counter;
import dev.braidmq.rocketmq.grpc.GrpcSocket;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.File;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class FailoverTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void whatAFollowerForwardedOutlivesTheLeader() throws Exception {
        Node first = cluster.start();
        Node follower = cluster.followers().get(0);
        byte[] large = new byte[5 << 20];
        new SplittableRandom(1).nextBytes(large);
        Client client = follower.client();
        client.queue("orders");
        client.fill("orders", "one", "two");
        client.publish("", "orders", MessageProperties.PERSISTENT_BASIC, large);
        client.ack(client.get("orders"));
        client.sync();
        assertThat(follower.http("nsq-http")
                        .send("POST", "/pub?topic=events", new byte[] {1})
                        .body())
                .isEqualTo("OK");
        try (Jedis redis = redis(follower)) {
            // A script's effects are one batch, and this one is larger than an entry.
            redis.eval("for i = 1, 300 do redis.call('rpush', 'jobs', i .. string.rep('x', 10000)) end");
            redis.configSet("notify-keyspace-events", "Ex");
            assertThat(redis.waitReplicas(2, 0)).isEqualTo(2);
        }

        try (var grpc = new GrpcSocket(follower.address("rocketmq-grpc"))) {
            grpc.send(GrpcSocket.message(large));
        }

        first.stop();

        eventually(() -> assertThat(client.connection().isOpen()).isFalse());
        Node survivor = cluster.followers().get(0);
        Client again = survivor.client();
        assertThat(again.get("orders").getBody()).asString().isEqualTo("two");
        assertThat(again.get("orders").getBody()).isEqualTo(large);
        assertThat(survivor.http("nsq-http")
                        .get("/stats?format=json")
                        .at("/topics/0/depth")
                        .asInt())
                .isEqualTo(1);
        try (Jedis redis = redis(survivor)) {
            assertThat(redis.rpop("jobs")).isEqualTo("300" + "x".repeat(10000));
            assertThat(redis.configGet("notify-keyspace-events")).containsValue("xE");
            assertThat(redis.waitReplicas(1, 0)).isEqualTo(1);
            assertThat(redis.waitReplicas(2, 20)).isLessThan(2);
        }
        try (var grpc = new GrpcSocket(survivor.address("rocketmq-grpc"))) {
            assertThat(grpc.receive(1).get(0).getBody().toByteArray()).isEqualTo(large);
        }
        first.start();
        cluster.awaitAgreement();
        assertThat(first.http().send("GET", "/metrics", null).body())
                .contains("braid_cluster_is_leader 0", "braid_cluster_member_voting{member=\"n1\"} 1");
        assertThat(cluster.leader().http().send("GET", "/metrics", null).body())
                .contains("braid_cluster_is_leader 1", "braid_disk_used_bytes");
    }

    @Test
    void aNodeThatLosesTheLeadLetsGoOfItsFirstEngine() throws Exception {
        Map<Node, WeakReference<Object>> firstStates = new ConcurrentHashMap<>();
        for (Node node : cluster.all()) {
            node.install(new Release("99.0", Format3Counter.FORMATS, List.of(() -> {
                Format3Counter partOfTheState = new Format3Counter();
                firstStates.putIfAbsent(node, new WeakReference<>(partOfTheState));
                return partOfTheState;
            })));
        }
        Node leader = cluster.start();
        leader.client().queue("orders");
        // gRPC keeps its servers in a static table.
        try (var grpc = new GrpcSocket(leader.address("rocketmq-grpc"))) {
            grpc.send(GrpcSocket.message(new byte[1]));
        }

        cluster.handTo(cluster.followers().get(0));

        eventually(() -> {
            System.gc();
            assertThat(firstStates.get(leader).get()).isNull();
        });
    }

    @Test
    void aLeaderWithoutAMajorityAnswersNeitherAWriteNorARead() throws Exception {
        Node leader = cluster.start();
        try (Jedis reader = redis(leader);
                Jedis writer = redis(leader)) {
            writer.set("key", "before");
            reader.ping();
            cluster.followers().forEach(Node::stop);

            CompletableFuture<String> read = CompletableFuture.supplyAsync(() -> reader.get("key"));
            assertThatThrownBy(read::join).hasCauseInstanceOf(JedisConnectionException.class);
            assertThatThrownBy(() -> writer.set("key", "after")).isInstanceOf(JedisConnectionException.class);
        }
        assertThat(leader.http().status("/health/ready")).isEqualTo(503);
        assertThat(leader.http().status("/health/caught-up")).isEqualTo(503);
        assertThat(leader.http().send("GET", "/api/overview", null).refusal())
                .startsWith("503 the cluster has no leader");

        cluster.start();
        try (Jedis redis = redis(leader)) {
            assertThat(redis.get("key")).isEqualTo("before");
        }
        assertThat(leader.http().status("/health/ready")).isEqualTo(200);
    }

    @Test
    void aNodeThatLostItsDiskCannotVoteAwayWhatItHadConfirmed() throws Exception {
        Node leader = cluster.start();
        List<Node> followers = cluster.followers();
        Node stale = followers.get(0);
        Node wiped = followers.get(1);
        cluster.awaitAgreement();
        stale.stop();
        Client client = leader.client();
        client.queue("orders");
        client.fill("orders", "confirmed by two");
        wiped.wipe("");
        leader.stop();

        stale.start();
        wiped.start();
        eventually(
                () -> assertThat(stale.row(wiped.name).path("state").asText()).isEqualTo("follower"));
        for (Node node : followers) {
            assertThat(node.http().status("/api/overview"))
                    .as("after waiting for a leader")
                    .isEqualTo(503);
        }
        assertThat(stale.row(wiped.name).path("voting").asBoolean()).isFalse();

        cluster.start();
        cluster.awaitAgreement();
        cluster.leader().stop();
        assertThat(cluster.leader().client().drain("orders")).containsExactly("confirmed by two");
    }

    @Test
    void aFollowerWithAFullDiskFallsBehindAndLaterTakesACopy() throws Exception {
        cluster.all().forEach(node -> node.set("cluster-log-size", "1MiB"));
        Node leader = cluster.start();
        cluster.awaitAgreement();
        Node full = cluster.followers().get(0);
        full.stop();
        full.set("disk-free-min", "1000000GiB").start();
        Client client = leader.client();
        client.queue("orders");
        byte[] body = new byte[4 << 20];
        for (int i = 0; i < 40; i++) {
            body[0] = (byte) i;
            client.publish("", "orders", MessageProperties.PERSISTENT_BASIC, body);
        }
        assertThat(leader.row(full.name).path("lag_bytes").asLong()).isGreaterThan(100 << 20);
        assertThat(full.http().status("/health/ready")).isEqualTo(200);
        eventually(() -> assertThat(full.http().status("/health/caught-up")).isEqualTo(503));
        assertThat(full.http().status("/health")).isEqualTo(503);
        assertThat(full.http().send("GET", "/health", null).body()).contains("low on disk space");
        eventually(() -> assertThat(leader.http()
                        .get("/api/braid/v1/status")
                        .get("problems")
                        .toString())
                .contains("node " + full.name + " is low on disk space"));
        eventually(() -> assertThat(ratisBytes(leader)).isLessThan(128 << 20));

        full.stop();
        full.set("disk-free-min", "1MiB").start();
        client.fill("orders", "last");
        cluster.awaitAgreement();
        assertThat(ratisBytes(full))
                .as("it was not sent the entries")
                .isPositive()
                .isLessThan(32 << 20);
        for (Node node : cluster.all()) {
            eventually(() -> assertThat(node.http().status("/health/caught-up")).isEqualTo(200));
        }
        eventually(() -> assertThat(leader.http()
                        .get("/api/braid/v1/status")
                        .get("problems")
                        .toString())
                .doesNotContain("low on disk space"));
        cluster.handTo(full);

        Client again = full.client();
        assertThat(again.count("orders")).isEqualTo(41);
        assertThat(again.get("orders").getBody()).isEqualTo(new byte[4 << 20]);
    }

    @Test
    void aNodeThatHasNoRoomForItsCopyForwardsClientsButIsNotHealthy() throws Exception {
        cluster.start();
        cluster.awaitAgreement();
        Node full = cluster.followers().get(0);
        full.wipe("");
        full.set("disk-free-min", "1000000GiB").start();

        eventually(() -> assertThat(full.http().status("/health/ready")).isEqualTo(200));
        full.client().queue("orders");
        assertThat(full.http().status("/health/caught-up")).isEqualTo(503);
        assertThat(full.http().status("/health")).isEqualTo(503);
        assertThat(full.http().send("GET", "/health", null).body()).contains("needs a copy");
    }

    private static long ratisBytes(Node node) {
        return bytesIn(node.dataDir().resolve("cluster/raft").toFile());
    }

    /** Unlike Files.walk, this does not fail for a file that Ratis renames or deletes meanwhile. */
    private static long bytesIn(File file) {
        File[] within = file.listFiles();
        return within == null
                ? file.length()
                : Stream.of(within).mapToLong(FailoverTest::bytesIn).sum();
    }

    private static Jedis redis(Node node) {
        return new Jedis("127.0.0.1", node.address("redis").getPort(), Waiting.PATIENCE_MILLIS);
    }
}
