package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.server.ClusterExit;
import dev.braidmq.server.DataCheck;
import dev.braidmq.server.fixture.Modes;
import dev.braidmq.server.fixture.TestCluster;
import dev.braidmq.server.fixture.TestCluster.Node;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

/**
 * The folders of three nodes in each kept format version and in the current one, as a power cut could leave them: what was confirmed last is only
 * in Ratis's log. They start on new ports, since the addresses in --cluster beat the remembered ones.
 */
class KeptClusterTest {
    private static final String NAME = "cluster";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @MethodSource("dev.braidmq.server.stored.KeptFolders#versions")
    void electsALeaderThatHasEverythingAndTakesMore(int version) throws Exception {
        startOn(KeptFolders.of(version, NAME)).client().fill("orders", "added");
        cluster.awaitAgreement();

        var emptied = cluster.followers().get(0);
        emptied.wipe("");
        cluster.start();
        cluster.awaitAgreement();
        cluster.handTo(emptied);

        assertThat(emptied.client().drain("orders")).containsExactly("checkpointed", "logged", "added");
        cluster.stop();
        for (Node node : cluster.all()) {
            assertThat(DataCheck.verify(node.dataDir(), line -> {})).isTrue();
            assertThat(Modes.exposedIn(node.dataDir())).isEmpty();
        }
    }

    @Test
    void thoseWrittenNowElectALeaderThatHasEverything(@TempDir Path cut) throws Exception {
        writeAndCut(cut, false);
        for (Node node : cluster.all()) {
            assertThat(Modes.exposedIn(node.dataDir())).isEmpty();
            node.wipe("");
        }

        assertThat(startOn(cut).client().drain("orders")).containsExactly("checkpointed", "logged");
        cluster.awaitAgreement();
    }

    @ParameterizedTest
    @MethodSource("dev.braidmq.server.stored.KeptFolders#versions")
    void aSurvivorGoesOnAloneWithWhatWasOnlyInRatissLog(int version) throws Exception {
        var node = cluster.node("n1");
        KeptFolders.copy(KeptFolders.of(version, NAME).resolve(node.name), node.dataDir());

        assertThat(ClusterExit.leave(node.dataDir())).isPositive();

        assertThatThrownBy(() -> ClusterExit.leave(node.dataDir())).hasMessageContaining("belongs to no cluster");
        cluster.follow(InstantSource.fixed(Stage.CHECK_TIME));
        node.startAlone();
        assertThat(node.client().drain("orders")).containsExactly("checkpointed", "logged");
    }

    @Test
    void aNodeThatIsUpgradedAloneRefusesTheOthersNamesTheStepAndKeepsItsData() throws Exception {
        var node = cluster.node("n1");
        var kept = KeptFolders.of(1, NAME).resolve(node.name);
        KeptFolders.copy(kept, node.dataDir());
        var logger = (Logger) LoggerFactory.getLogger("dev.braidmq.cluster");
        var lines = new ConcurrentLinkedQueue<String>();
        var log = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                lines.add(event.getFormattedMessage());
            }
        };
        log.start();
        logger.addAppender(log);
        try {
            node.start();
            greetAsFormatOne(node);
            TestCluster.eventually(() -> assertThat(lines)
                    .anyMatch(line -> line.matches("Refused .*earlier release.*stop all nodes.*"))
                    .anyMatch(line -> line.contains("upgraded once another node runs")));
        } finally {
            logger.detachAppender(log);
        }
        node.stop();

        try (var paths = Files.walk(node.dataDir())) {
            assertThat(paths.filter(path -> Files.isRegularFile(path) && !path.endsWith("lock")))
                    .hasSize(10)
                    .allSatisfy(file -> assertThat(file)
                            .hasSameBinaryContentAs(kept.resolve(node.dataDir().relativize(file))));
        }
    }

    @Test
    @EnabledIfSystemProperty(named = KeptFolders.WRITE, matches = "true")
    void writeTheCurrentVersion(@TempDir Path cut) throws Exception {
        var kept = KeptFolders.toWrite(NAME);
        writeAndCut(cut, true);
        KeptFolders.copy(cut, kept);
    }

    /** Sends that release's greeting, and reads until the node hangs up. */
    private static void greetAsFormatOne(Node node) throws IOException {
        int port = Integer.parseInt(node.address.substring(node.address.indexOf(':') + 1));
        try (var socket = new Socket(node.address.substring(0, node.address.indexOf(':')), port)) {
            socket.setSoTimeout(Waiting.PATIENCE_MILLIS);
            socket.getOutputStream().write(Arrays.copyOf("\0\31BRAIDNET\1".getBytes(StandardCharsets.US_ASCII), 27));
            socket.getInputStream().readAllBytes();
        }
    }

    private Node startOn(Path folders) throws Exception {
        for (Node node : cluster.all()) {
            KeptFolders.copy(folders.resolve(node.name), node.dataDir());
        }
        cluster.follow(InstantSource.fixed(Stage.CHECK_TIME));
        return cluster.start();
    }

    private void writeAndCut(Path cut, boolean movesMarks) throws Exception {
        cluster.follow(InstantSource.fixed(Stage.CHECKPOINTED.time()));
        var client = cluster.start().client();
        client.queue("orders");
        client.fill("orders", "acknowledged", "checkpointed");
        if (movesMarks) {
            moveMarks();
        }
        cluster.awaitAgreement();
        cluster.stop();
        for (Node node : cluster.all()) {
            KeptFolders.copy(node.dataDir(), cut.resolve(node.name), "format|log-.*|checkpoint-.*|index-.*");
        }

        client = cluster.start().client();
        client.ack(client.get("orders"));
        client.fill("orders", "logged");
        cluster.awaitAgreement();
        cluster.stop();
        for (Node node : cluster.all()) {
            KeptFolders.copy(
                    node.dataDir().resolve("cluster"), cut.resolve(node.name).resolve("cluster"));
        }
    }

    /** Marks leave the founding one behind after a new term and two checkpoints, which take 20 s of real time. */
    private void moveMarks() throws Exception {
        var first = new HashMap<Path, byte[]>();
        for (Node node : cluster.all()) {
            var mark = node.dataDir().resolve("cluster/mark");
            first.put(mark, Files.readAllBytes(mark));
        }
        cluster.leader().stop();
        cluster.start();
        for (var mark : first.keySet()) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !Arrays.equals(Files.readAllBytes(mark), first.get(mark)));
        }
    }
}
