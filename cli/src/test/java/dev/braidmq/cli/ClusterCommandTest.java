package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.Release;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ClusterCommandTest extends WithCommands {
    @Test
    void aSingleNodeSaysThatItIsOne() {
        assertThat(fails("cluster status")).startsWith("1 this broker is a single node");
        assertThat(fails("cluster add n2")).startsWith("2 'n2' has no address");
    }

    @Test
    @Timeout(120)
    void aClusterMovesFromOneNodeToAnother() throws Exception {
        String first = "n1=" + freeAddress(20_000);
        String second = "n2=" + freeAddress(25_000);
        try (Broker n1 = node("n1", first);
                Broker n2 = node("n2", first + "," + second)) {
            variables.put(
                    "BRAID_HTTP_PORT",
                    Integer.toString(n2.addresses().get("http").getPort()));
            awaitStatus("(?s).*n1 leads.*n2 .* follower .* does not vote.*");
            assertThat(ok("cluster status")).containsOnlyOnce("does not vote");
            assertThat(ok("cluster status"))
                    .contains("The format level is 2.")
                    .containsPattern("STATE +VERSION +FORMATS")
                    .containsPattern("n1 .* leader +\\Q" + Release.CURRENT.version() + "\\E +2 ");

            assertThat(ok("cluster add " + second)).contains("Added n2.");
            assertThat(fails("cluster add " + second)).isEqualTo("1 n2 is a member already");
            assertThat(fails("cluster remove n1")).contains("transfer-leader first");
            while (run("cluster transfer-leader").exitCode() != 0
                    && !run("cluster status").out().contains("n2 leads")) {
                // The leader has yet to ask its new member how it is doing.
                Thread.sleep(50);
            }
            assertThat(ok("cluster remove n1")).contains("Removed n1.");
            n1.close();

            assertThat(json("cluster status").path("members").findValuesAsText("name"))
                    .containsExactly("n2");
            assertThat(ok("vhost create alone")).startsWith("Created");
            assertThat(fails("cluster leave " + folder.resolve("n2"))).contains("stop it first");
        }
        assertThat(ok("cluster leave " + folder.resolve("n2"))).contains("is now a single node's");
        assertThat(folder.resolve("n2/cluster")).doesNotExist();
    }

    private void awaitStatus(String pattern) throws InterruptedException {
        while (!run("cluster status").out().matches(pattern)) {
            Thread.sleep(50);
        }
    }

    private Broker node(String name, String members) throws Exception {
        Map<String, String> settings = new HashMap<>(Server.SETTINGS.everyPort("off"));
        settings.putAll(Map.of(
                "http-port",
                "0",
                "node-id",
                name,
                "cluster",
                members,
                "data-dir",
                folder.resolve(name).toString(),
                "cluster-secret-file",
                Files.writeString(folder.resolve("secret"), "x".repeat(16)).toString()));
        return Server.start(Server.SETTINGS.of(settings));
    }

    /** It lies below the ports that the kernel gives out, one of which another test could get before the node starts. */
    private static String freeAddress(int fromPort) throws IOException {
        for (int port = new Random().nextInt(fromPort, fromPort + 4000); ; port++) {
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return "127.0.0.1:" + free.getLocalPort();
            } catch (BindException taken) {
                assertThat(port).isLessThan(fromPort + 4999);
            }
        }
    }
}
