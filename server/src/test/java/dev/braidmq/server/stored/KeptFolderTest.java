package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Messages;
import dev.braidmq.rocketmq.scenarios.WithRocketMq;
import dev.braidmq.server.DataCheck;
import dev.braidmq.server.Server;
import dev.braidmq.server.fixture.Modes;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A single node's folder of each kept format version, and of the current one, as a kill left it. */
class KeptFolderTest extends WithRocketMq {
    private static final String NAME = "single";

    private final List<Contents> contents = List.of(
            new StoredAccess(broker),
            new StoredRouting(broker),
            new StoredQueues(broker),
            new StoredChannels(broker),
            new StoredPartitions(this),
            new StoredKeys(broker),
            new StoredLinks(broker),
            new StoredDelays(broker));

    KeptFolderTest() {
        super(Server.PROTOCOLS);
    }

    @ParameterizedTest
    @MethodSource("dev.braidmq.server.stored.KeptFolders#versions")
    void isSoundAndOpensWhole(int version) throws Exception {
        KeptFolders.copy(KeptFolders.of(version, NAME), broker.dataDir());

        assertSound(broker.dataDir());
        check(Stage.CHECKPOINTED, Stage.LOGGED);
    }

    @ParameterizedTest
    @MethodSource("dev.braidmq.server.stored.KeptFolders#versions")
    void takesMoreOfEverythingAndRestartsWhole(int version) throws Exception {
        KeptFolders.copy(KeptFolders.of(version, NAME), broker.dataDir());

        write(Stage.ADDED);
        broker.stop();

        assertSound(broker.dataDir());
        check(Stage.values());
    }

    @ParameterizedTest
    @MethodSource("dev.braidmq.server.stored.KeptFolders#versions")
    void itsBackupIsPrivateAndSalvagesWhole(int version, @TempDir Path work) throws Exception {
        KeptFolders.copy(KeptFolders.of(version, NAME), broker.dataDir());
        broker.clock().set(Stage.CHECK_TIME);
        var unpacked = Files.createDirectory(work.resolve("unpacked"));
        try (var zip = FileSystems.newFileSystem(
                        backUpTo(work.resolve("backup.zip")), Map.of("enablePosixFileAttributes", true));
                var files = Files.list(zip.getPath("/"))) {
            for (var file : files.toList()) {
                assertThat(Modes.of(file)).isEqualTo("rw-------");
                Files.copy(file, unpacked.resolve(file.getFileName().toString()));
            }
        }
        broker.stop();

        assertThat(DataCheck.salvage(unpacked, work.resolve("salvaged"), line -> {}))
                .isTrue();

        broker.set("data-dir", work.resolve("salvaged"));
        check(Stage.CHECKPOINTED, Stage.LOGGED);
    }

    @Test
    void aConsistentHashExchangeOfFormat1KeepsItsKeysWhereTheyWere() throws Exception {
        KeptFolders.copy(KeptFolders.of(1, NAME), broker.dataDir());
        broker.clock().set(Stage.CHECK_TIME);
        broker.running();
        broker.restart();
        var client = broker.client();

        for (var key : Messages.numbers(0, 24)) {
            client.publish("early-hash", key, key);
            client.publish("late-hash", key, key);
        }

        assertThat(client.drain("early-light")).containsExactly("3", "5", "6", "10", "17");
        assertThat(client.drain("late-light")).containsExactly("5", "12", "14");
        assertThat(client.hasExchange("amq.rabbitmq.log")).isTrue();
    }

    @Test
    void oneWrittenNowIsSoundAndOpensWhole(@TempDir Path packed, @TempDir Path killed) throws Exception {
        writeAndKill(packed, killed);

        assertSound(killed);
        broker.set("data-dir", killed);
        check(Stage.CHECKPOINTED, Stage.LOGGED);
    }

    @Test
    @EnabledIfSystemProperty(named = KeptFolders.WRITE, matches = "true")
    void writeTheCurrentVersion(@TempDir Path packed, @TempDir Path killed) throws Exception {
        var kept = KeptFolders.toWrite(NAME);
        writeAndKill(packed, killed);
        KeptFolders.copy(killed, kept);
    }

    private Path backUpTo(Path file) throws Exception {
        var request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + broker.address("http").getPort() + "/api/braid/v1/backup"))
                .header("Authorization", "Bearer guest:guest")
                .build();
        return HttpClient.newHttpClient()
                .send(request, BodyHandlers.ofFile(file))
                .body();
    }

    private void writeAndKill(Path packed, Path killed) throws Exception {
        broker.fromScratch();
        write(Stage.CHECKPOINTED);
        broker.stop();

        // A salvage writes a pack as reclamation does, without needing a full segment first.
        assertThat(DataCheck.salvage(broker.dataDir(), packed, line -> {})).isTrue();
        broker.set("data-dir", packed).running();
        broker.stop();
        KeptFolders.copy(packed, killed);

        // Only the segment is taken from here on, so no later checkpoint can cover it.
        write(Stage.LOGGED);
        KeptFolders.copy(packed, killed, ".*\\.seg");
        broker.stop();
    }

    private void write(Stage stage) throws Exception {
        broker.clock().set(stage.time());
        for (var one : contents) {
            one.write(stage);
        }
    }

    private void check(Stage... stages) throws Exception {
        broker.clock().set(Stage.CHECK_TIME);
        for (var stage : stages) {
            for (var one : contents) {
                one.check(stage);
            }
        }
        broker.clock().set(Stage.DUE_TIME);
        for (var stage : stages) {
            for (var one : contents) {
                one.checkWhenDue(stage);
            }
        }
        assertThat(broker.http().status("/health")).isEqualTo(200);
    }

    /** As {@code braid check} does. */
    private static void assertSound(Path folder) throws Exception {
        var findings = new ArrayList<String>();
        assertThat(DataCheck.verify(folder, findings::add)).as("%s", findings).isTrue();
    }
}
