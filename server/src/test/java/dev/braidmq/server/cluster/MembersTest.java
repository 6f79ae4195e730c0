package dev.braidmq.server.cluster;

import static dev.braidmq.server.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.ConnectionFactory;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.server.ClusterExit;
import dev.braidmq.server.fixture.Https;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MembersTest {
    private static final String MEMBERS = "/api/braid/v1/cluster/members/";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aSingleNodeGrowsIntoAClusterAndLeavesItWithItsData() throws Exception {
        Node seed = cluster.node("n2");
        seed.startAlone();
        Client client = seed.client();
        client.queue("orders");
        client.fill("orders", "from before");
        assertThat(seed.http().send("GET", TestCluster.STATUS, null).refusal())
                .startsWith("404 this broker is a single node");
        seed.stop();
        assertThatThrownBy(seed::start).hasMessageContaining("holds a single node's data; pass --cluster-seed");

        cluster.node("n1").start();
        cluster.node("n3").start();
        seed.set("cluster-seed", true);
        cluster.start().client().fill("orders", "from the cluster");
        cluster.awaitAgreement();
        cluster.stop();

        Node other = cluster.node("n3");
        assertThatThrownBy(other::startAlone).hasMessageContaining("belongs to a node of a cluster");
        assertThatThrownBy(cluster.node("n1").set("data-dir", other.dataDir())::start)
                .hasMessageContaining("belongs to node n3");
        ClusterExit.leave(other.dataDir());
        other.startAlone();
        assertThat(other.client().drain("orders")).containsExactly("from before", "from the cluster");
    }

    @Test
    void aNodeIsAddedAndAnotherRemoved() throws Exception {
        Node leader = cluster.start();
        Node leaving = cluster.followers().get(0);
        Client client = leaving.client();
        client.queue("orders");
        client.fill("orders", "one");
        Node joining = cluster.node("n4");
        Map<String, String> address = Map.of("address", joining.address);
        assertThat(leaving.http().send("PUT", MEMBERS + "n4", address).refusal())
                .startsWith("409 cannot reach n4");
        assertThat(leaving.http()
                        .send("PUT", MEMBERS + "n4", Map.of("address", "n4"))
                        .refusal())
                .contains("400", "HOST:PORT");
        assertThat(leaving.http().send("DELETE", MEMBERS + "n9", null).refusal())
                .contains("'n9' is not a member");
        assertThat(leaving.http().send("DELETE", MEMBERS + leader.name, null).refusal())
                .contains("transfer-leader first");

        joining.start();
        cluster.leader();
        leaving.http().put(MEMBERS + "n4", address);
        leader.http().delete(MEMBERS + leaving.name);
        leaving.stop();
        cluster.awaitAgreement();
        assertThat(leader.status().path("members").findValuesAsText("name"))
                .hasSize(3)
                .contains("n4")
                .doesNotContain(leaving.name);

        leader.stop();
        assertThat(cluster.followers().get(0).client().drain("orders")).containsExactly("one");
    }

    @Test
    void nodesSpeakTlsAndAForwardedClientKeepsItsOwnAddressAndTls() throws Exception {
        X509Bundle identity = new CertificateBuilder()
                .subject("CN=broker")
                .addSanIpAddress("127.0.0.1")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        Path certificate = Files.writeString(cluster.file("cert.pem"), identity.getCertificatePEM());
        Path key = Files.writeString(cluster.file("key.pem"), identity.getPrivateKeyPEM());
        cluster.all()
                .forEach(node ->
                        node.set("tls-cert", certificate).set("tls-key", key).set("cluster-tls-ca", certificate));
        Node leader = cluster.start();
        Node follower = cluster.followers().get(0);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(null, new TrustManager[] {identity.toTrustManager()}, null);
        ConnectionFactory secure = follower.factory();
        secure.setPort(follower.address("amqps").getPort());
        secure.useSslProtocol(context);

        follower.client().queue("orders");
        follower.client(secure).fill("orders", "x".repeat(1 << 20));

        eventually(() -> assertThat(leader.http()
                        .get("/api/connections")
                        .valueStream()
                        .map(row -> row.path("port") + " " + row.path("ssl")))
                .containsExactlyInAnyOrder(follower.address("amqp").getPort() + " false", secure.getPort() + " true"));
        assertThat(follower.client(secure).drain("orders")).containsExactly("x".repeat(1 << 20));
        assertThat(new Https(identity)
                        .send(follower.address("https"), "GET /api/queues", "", Https.AS_GUEST)
                        .text())
                .contains("\"orders\"");
    }

    @Test
    void aFollowerEndsHttpsAnswersForItselfAndPassesTheRestOn() throws Exception {
        X509Bundle authority = Https.authority();
        for (Node node : cluster.all()) {
            X509Bundle own = Https.server(authority, node.name);
            Path file = Files.writeString(
                    cluster.file(node.name + ".pem"), own.getCertificatePEM() + own.getPrivateKeyPEM());
            node.set("tls-cert", file).set("tls-key", file);
        }
        Node leader = cluster.start();
        Node follower = cluster.followers().get(0);
        Https https = new Https(authority);
        var port = follower.address("https");
        leader.client().queue("orders");
        String body = "x".repeat(1 << 20);
        String publish =
                "{\"routing_key\": \"orders\", \"properties\": {}, \"payload_encoding\": \"string\", \"payload\": \""
                        + body + "\"}";

        Https.Answer published =
                https.send(port, "POST /api/exchanges/%2F/amq.default/publish", publish, Https.AS_GUEST);

        assertThat(published.text()).contains("\"routed\":true");
        assertThat(published.certificate().getSubjectX500Principal()).hasToString("CN=" + follower.name);
        assertThat(leader.client().drain("orders")).containsExactly(body);
        eventually(() -> assertThat(
                        https.send(port, "GET /metrics", "", Https.AS_GUEST).text())
                .contains("braid_cluster_is_leader 0", "braid_tls_certificate_expiry_timestamp_seconds"));
        assertThat(https.send(port, "DELETE /api/braid/v1/session", "", "x-braid-console: 1")
                        .text())
                .contains("__Host-braid=");
        assertThat(https.send(leader.address("https"), "GET /metrics", "", Https.AS_GUEST)
                        .text())
                .contains("braid_cluster_is_leader 1");
    }

    @Test
    void explainsSettingsThatCannotWork() throws Exception {
        Node node = cluster.node("n1");
        assertThatThrownBy(node.set("cluster", "n2=127.0.0.1:1")::start).hasMessageContaining("does not list 'n1'");
        assertThatThrownBy(node.set("cluster", "n1")::start).hasMessageContaining("give NAME=HOST:PORT");
        assertThatThrownBy(node.set("cluster", "n1=127.0.0.1:1,n2=127.0.0.1:1")::start)
                .hasMessageContaining("repeats");
        node.set("cluster", "n1=" + node.address);
        Files.writeString(cluster.file("secret"), "short");
        assertThatThrownBy(node::start).hasMessageContaining("fewer than 16 characters");
        assertThatThrownBy(node.set("durability", "async")::start).hasMessageContaining("a cluster always syncs");
    }
}
