package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.rocketmq.scenarios.RemotingSocket;
import dev.braidmq.rocketmq.scenarios.Requests;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node that RocketMQ's routes name goes on forwarding when it is told to stop, while routes name another. */
class DrainTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aStoppingLeaderHandsOverAndForwardsUntilTheOthersCannotGoOn() throws Exception {
        cluster.all().forEach(node -> node.set("cluster-drain-time", "10m"));
        Node stopping = cluster.start();
        cluster.awaitAgreement();
        InetSocketAddress reached = stopping.address("rocketmq");
        var http = stopping.http();
        var others = cluster.all().stream().filter(node -> node != stopping).toList();
        eventually(() -> assertThat(sendAndAskForRoute(reached)).isEqualTo(shown(reached)));
        eventually(() -> assertThat(stopping.status().path("members"))
                .allMatch(row -> row.path("state").asText().matches("leader|follower")));

        var stopped = CompletableFuture.runAsync(stopping::stop, task -> new Thread(task, "stop").start());

        try {
            eventually(() -> assertThat(sendAndAskForRoute(reached))
                    .isEqualTo(shown(cluster.leader().address("rocketmq"))));
            for (Node other : others) {
                InetSocketAddress own = other.address("rocketmq");
                eventually(() -> assertThat(sendAndAskForRoute(own)).isEqualTo(shown(own)));
                eventually(
                        () -> assertThat(other.row(stopping.name).path("state").asText())
                                .isEqualTo("stopping"));
            }
            assertThat(http.send("GET", "/health/ready", null).statusCode()).isEqualTo(503);
            assertThat(stopped).isNotDone();
        } finally {
            others.get(0).stop();
        }

        stopped.get(1, TimeUnit.MINUTES);
    }

    private static String sendAndAskForRoute(InetSocketAddress node) throws IOException {
        try (var socket = new RemotingSocket(SocketFactory.getDefault(), node)) {
            socket.ok(Requests.send("t", "m".getBytes(UTF_8)));
            return TopicRouteData.decode(socket.ok(Requests.route("t")).getBody(), TopicRouteData.class)
                    .getBrokerDatas()
                    .get(0)
                    .selectBrokerAddr();
        }
    }

    private static String shown(InetSocketAddress address) {
        return address.getAddress().getHostAddress() + ":" + address.getPort();
    }
}
