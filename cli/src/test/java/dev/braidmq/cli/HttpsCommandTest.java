package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.Broker;
import dev.braidmq.server.Server;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HttpsCommandTest extends WithCommands {
    /** Its certificate signs itself, and has only the name localhost. */
    static final Path CERTIFICATE =
            Path.of("../net/src/test/resources/keys/ec.crt").toAbsolutePath();

    static final Path KEY = CERTIFICATE.resolveSibling("ec-sec1.pem");

    @Test
    void trustsTheGivenAuthorityOrTheLocalBrokersOwnCertificate() throws Exception {
        Map<String, String> settings = Server.SETTINGS.everyPort("off");
        settings.putAll(Map.of(
                "data-dir", folder.resolve("secure").toString(),
                "https-port", "0",
                "tls-cert", CERTIFICATE.toString(),
                "tls-key", KEY.toString()));
        try (Broker secure = Server.start(Server.SETTINGS.of(settings))) {
            String port = Integer.toString(secure.addresses().get("https").getPort());
            String list = "user list --url https://localhost:" + port;
            variables.clear();

            assertThat(fails(list)).contains("is not trusted", "--ca-file");
            assertThat(fails(list + " --ca-file missing.pem")).contains("cannot read missing.pem");
            variables.put("BRAID_CA_FILE", CERTIFICATE.toString());
            assertThat(ok(list)).contains("guest");
            assertThat(fails("user list --url https://127.0.0.1:" + port)).contains("is not trusted");

            variables.clear();
            variables.putAll(Map.of(
                    "BRAID_HTTP_PORT",
                    "off",
                    "BRAID_HTTPS_PORT",
                    port,
                    "BRAID_TLS_CERT",
                    CERTIFICATE.toString(),
                    "BRAID_TLS_KEY",
                    KEY.toString()));
            assertThat(ok("user list")).contains("guest");
            variables.put(
                    "BRAID_TLS_CERT", CERTIFICATE.resolveSibling("rsa.crt").toString());
            assertThat(fails("user list")).contains("is not trusted");
        }
    }
}
