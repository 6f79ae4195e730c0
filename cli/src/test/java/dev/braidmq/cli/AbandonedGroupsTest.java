package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class AbandonedGroupsTest extends WithCommands {
    @Test
    void statusNamesThemAndTheyCanBeDeleted() throws Exception {
        variables.remove("BRAID_VHOST");
        for (String topic : List.of("orders", "stock")) {
            ok("topic create " + topic);
            ok("groups create " + topic + " billing");
            ok("publish topic:" + topic + " a");
            commitOffset("billing", topic, 0);
        }
        assertThat(ok("status")).doesNotContain("Needs attention");

        clockLead = Duration.ofDays(5);

        assertThat(ok("status"))
                .contains("4 abandoned groups", "braid groups delete TOPIC NAME")
                .containsPattern("orders +billing +channel +1 +5d")
                .containsPattern("orders +billing +group +1 +5d");
        assertThat(ok("topic show orders")).contains("no limit by age", "away for 5d");

        assertThat(fails("groups delete orders billing")).contains("--kind");
        ok("groups delete orders billing --kind channel");
        ok("groups delete orders billing");
        assertThat(rows("groups")).hasSize(2).allMatch(row -> row.startsWith("stock"));
        ok("groups delete stock billing --all-topics");
        assertThat(rows("groups")).singleElement().asString().startsWith("stock billing channel");
    }
}
