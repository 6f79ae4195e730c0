package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Logs;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.DataCheck;
import dev.braidmq.server.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Opens what a killed broker of format 1 left: the queues jobs7, jobsd and audit, and patterns that Java and PCRE read
 * differently. Its log ends with a replay on jobsd, which was possible only as Java read the policy that retains.
 */
class StoredPatternsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void theUpgradeChangesWhatPcreCanReadKeepsTheRestAndReportsBoth() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-patterns"), broker.dataDir());

        var warnings = logOf(broker::running);

        var changed = " in vhost '/' is now read as PCRE, as RabbitMQ reads it, which gives [ within a class another"
                + " meaning; it now matches 'jobs7'; it no longer matches 'jobsd'";
        assertThat(warnings)
                .satisfiesExactly(
                        line -> assertThat(line).endsWith("of the right to read of user 'ann'" + changed),
                        line -> assertThat(line).contains("user 'bob' in vhost '/' keeps Java's meaning"),
                        line -> assertThat(line).contains("policy 'java' in vhost '/' keeps Java's meaning"),
                        line -> assertThat(line).endsWith("of policy 'keep'" + changed),
                        line -> assertThat(line).contains("'dead-leter-exchange' of policy 'typo'"));
        assertThat(broker.client().drain("jobsd")).containsExactly("a*", "b*");
        assertMeanings();

        assertThat(logOf(broker::restart)).isEmpty();
        assertMeanings();
    }

    @Test
    void aFileMayRepeatAStoredPolicyWithAnUnknownKeyButNotChangeIt() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-patterns"), broker.dataDir());

        var same = broker.http().post("/api/definitions", typo("^typo"));
        var other = broker.http().send("POST", "/api/definitions", typo("^other"));

        assertThat(same.at("/skipped/0/what").asText()).startsWith("the key 'dead-leter-exchange'");
        assertThat(other.refusal()).startsWith("400 policy 'typo': unknown policy key");
    }

    @Test
    void aCheckTellsBeforehandWhatTheUpgradeWillReport() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-patterns"), broker.dataDir());

        assertThat(foretold()).hasSize(5).isEqualTo(logOf(broker::running));

        broker.stop();
        assertThat(foretold()).isEmpty();
    }

    /** This folder has values of dead-letter-strategy that format 1 never read, and a permission that is half Java's. */
    @Test
    void whatWouldBeRefusedIfItWereNewIsReportedAndMayBeRepeatedInAFile() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-refused"), broker.dataDir());

        assertThat(logOf(broker::running))
                .satisfiesExactly(
                        line -> assertThat(line).contains("configure of user 'ann'", "cannot be imported"),
                        line -> assertThat(line)
                                .contains("read of user 'ann'", "until you set that permission again", "'jobs7'"),
                        line -> assertThat(line).contains("no effect", "policy 'safe'", "got 'true'"),
                        line -> assertThat(line).contains("no effect", "queue 'typo'", "got 'atleastonce'"),
                        line -> assertThat(line).contains("no effect", "'events'", "of queue type stream"));

        var export = broker.http().get("/api/definitions");
        var repeated = Map.of("queues", export.path("queues"), "policies", export.path("policies"));
        assertThat(broker.http()
                        .post("/api/definitions", repeated)
                        .path("unchanged")
                        .asInt())
                .isEqualTo(4);
        broker.http().vhost("other");
        assertThat(broker.http()
                        .send("POST", "/api/definitions/other", Map.of("queues", export.path("queues")))
                        .refusal())
                .startsWith("400 invalid arg 'x-dead-letter-strategy'");
        assertThat(broker.client().drain("typo")).containsExactly("a");
    }

    /** Returns what a check of the folder says of the upgrade. */
    private List<String> foretold() throws Exception {
        var lines = new ArrayList<String>();
        assertThat(DataCheck.verify(broker.dataDir(), lines::add)).isTrue();
        var prefix = "after the upgrade: ";
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    private static Map<String, ?> typo(String pattern) {
        var definition = Map.of("dead-leter-exchange", "x");
        return Map.of("policies", List.of(Map.of("name", "typo", "pattern", pattern, "definition", definition)));
    }

    private void assertMeanings() throws Exception {
        assertThat(broker.http()
                        .get("/api/queues")
                        .valueStream()
                        .map(row -> row.path("policy").asText()))
                .containsExactly("java", "keep", "");
        assertThat(readable("ann")).containsExactly("jobs7");
        assertThat(readable("bob")).containsExactly("audit", "jobsd");
        assertThat(readable("cy")).containsExactly("jobs7", "jobsd");
    }

    private List<String> readable(String user) throws Exception {
        var client = broker.client(user, "secret", "/");
        var allowed = new ArrayList<String>();
        for (var queue : List.of("audit", "jobs7", "jobsd")) {
            if (!client.attempt(other -> other.channel().basicGet(queue, false)).startsWith("channel 403")) {
                allowed.add(queue);
            }
        }
        return allowed;
    }

    private static List<String> logOf(Logs.Action action) throws Exception {
        return Logs.of("dev.braidmq.engine.format1.Format1Upgrade", action).stream()
                .filter(line -> !line.startsWith("Upgraded the data"))
                .toList();
    }
}
