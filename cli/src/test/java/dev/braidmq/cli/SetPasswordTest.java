package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.Broker;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SetPasswordTest extends WithCommands {
    @Test
    void setsAPasswordOrMakesAnAdministratorAndKeepsTheRest() throws Exception {
        Path data = folder.resolve("stopped");
        try (Broker before = start(data)) {
            use(before, "guest", "guest");
            ok("queue create orders");
            ok("publish queue:orders kept");
        }

        assertThat(ok("set-password " + data + " guest", "its own\n")).contains("user 'guest'");
        assertThat(run("set-password " + data + " ops", "secret".getBytes(UTF_8), new StringWriter())
                        .err())
                .contains("no user 'ops'; add --administrator");
        ok("set-password " + data + " ops --administrator", "sécret\n");

        try (Broker after = start(data)) {
            use(after, "guest", "guest");
            assertThat(run("user list").exitCode()).isEqualTo(1);
            use(after, "guest", "its own");
            assertThat(rows("user list")).containsExactly("guest administrator", "ops administrator");
            use(after, "ops", "sécret");
            assertThat(bodies("queue:orders")).containsExactly("kept");
        }
    }

    @Test
    void refusesAFolderThatIsInUseOrIsNoBrokers() {
        assertThat(fails("set-password " + folder.resolve("data") + " guest")).contains("stop it first");
        assertThat(fails("set-password " + folder + " guest")).contains("holds no broker's data");
        assertThat(fails("set-password " + folder.resolve("mistyped") + " guest"))
                .contains("is not a folder");
        assertThat(folder.resolve("mistyped")).doesNotExist();
    }

    @Test
    void theLastAdministratorOfARunningBrokerStays() {
        assertThat(fails("user delete guest")).contains("no administrator who can log in");
        assertThat(fails("user update guest --tags management")).contains("no administrator who can log in");
    }

    private void use(Broker other, String user, String password) {
        variables.clear();
        variables.put("BRAID_URL", "127.0.0.1:" + other.addresses().get("http").getPort());
        variables.put("BRAID_USER", user);
        variables.put("BRAID_PASSWORD", password);
    }
}
