package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DamageCommandTest extends WithCommands {
    @Test
    void listsWhatIsSetAsideAndGivesItUp() throws Exception {
        ok("queue create orders");
        ok("publish queue:orders <damaged>");
        ok("publish queue:orders after");
        broker.close();
        Path segment = folder.resolve("data/log-00000000000000000000.seg");
        Files.writeString(segment, Files.readString(segment, ISO_8859_1).replace("<damaged>", "<damagee>"), ISO_8859_1);
        broker = start(folder.resolve("data"));
        variables.put(
                "BRAID_HTTP_PORT",
                Integer.toString(broker.addresses().get("http").getPort()));

        assertThat(fails("peek queue:orders")).contains("is damaged", "position 0:1");
        String id = json("damage").at("/0/id").asText();
        assertThat(rows("damage")).singleElement().asString().startsWith(id + " message 1 queue 'orders'");
        assertThat(run("status").err()).contains("queue 'orders'", "braid damage give-up " + id);

        assertThat(ok("damage give-up " + id)).isEqualToIgnoringNewLines("Dropped 1 message.");
        assertThat(bodies("queue:orders")).containsExactly("after");
        ok("status");
        assertThat(fails("damage give-up " + id)).contains("nothing is set aside");
    }
}
