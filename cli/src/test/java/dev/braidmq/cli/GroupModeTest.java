package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupModeTest extends WithCommands {
    @Test
    void aModeIsSetShownExportedAndImported(@TempDir Path folder) throws Exception {
        variables.remove("BRAID_VHOST");
        ok("topic create orders");
        commitOffset("billing", "orders", 0);
        assertThat(ok("groups show orders billing")).containsPattern("Mode:? +pull\n");
        assertThat(fails("groups mode orders billing push")).contains("pull or pop");
        assertThat(fails("groups mode %RETRY%billing billing pop")).contains("a retry topic has no mode");

        ok("groups mode orders billing pop");
        Path file = folder.resolve("export.json");
        ok("export " + file);
        ok("groups delete orders billing --all-topics");
        ok("import " + file);

        assertThat(ok("groups show orders billing")).contains("pop for the members that leave it to the broker");
    }

    @Test
    void aGroupThatPopsShowsThatAndWhatIsInvisible() throws Exception {
        variables.remove("BRAID_VHOST");
        ok("topic create jobs");
        ok("publish topic:jobs a");
        ok("publish topic:jobs b");

        askRocketMq(
                200050,
                Map.of(
                        "consumerGroup",
                        "workers",
                        "topic",
                        "jobs",
                        "queueId",
                        "-1",
                        "maxMsgNums",
                        "1",
                        "invisibleTime",
                        "3600000",
                        "initMode",
                        "0"));

        assertThat(rows("groups --match jobs")).singleElement().asString().startsWith("jobs workers group pop 2 1");
    }
}
