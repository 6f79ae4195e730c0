package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.server.fixture.Logs;
import dev.braidmq.server.fixture.TestBroker;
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
    final TestBroker broker = new TestBroker();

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
        return Logs.of("dev.braidmq.engine.format1.Format1Patterns", action);
    }
}
