package dev.braidmq.server.access;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.server.fixture.Https.AS_GUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Logs;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.net.WatchedFiles;
import dev.braidmq.server.Server;
import dev.braidmq.server.fixture.Https;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** HTTPS, from files that are laid out and replaced as Kubernetes does with a secret. */
class HttpsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @TempDir
    Path folder;

    private X509Bundle authority;
    private X509Bundle first;
    private Https https;

    @BeforeEach
    void serveTls() throws Exception {
        authority = Https.authority();
        https = new Https(authority);
        first = Https.server(authority, "first");
        mount(first, first);
        for (String name : List.of("cert", "key")) {
            broker.set("tls-" + name, Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name)));
        }
    }

    @Test
    void everyHttpApiIsServedAndTheConsolesCookieStaysOnHttps() throws Exception {
        assertThat(send("https", "GET /api/whoami", "", AS_GUEST).text()).contains("\"name\":\"guest\"");
        assertThat(send("https", "GET /api/whoami", "").status()).isEqualTo(401);
        assertThat(send("nsq-https", "POST /pub?topic=clicks", "hit").status()).isEqualTo(200);
        assertThat(send("nsq-lookup-https", "GET /lookup?topic=clicks", "").text())
                .contains("\"tcp_port\":" + broker.address("nsq").getPort());

        String console = "x-braid-console: 1";
        String login = "{\"username\": \"guest\", \"password\": \"guest\"}";
        Matcher cookie = Pattern.compile("set-cookie: (__Host-braid=[^;]+); Path=/; HttpOnly; SameSite=Strict; Secure")
                .matcher(send("https", "POST /api/braid/v1/session", login, console)
                        .text());
        assertThat(cookie.find()).isTrue();
        assertThat(send("https", "GET /api/whoami", "", console, "Cookie: " + cookie.group(1))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void onlyTheOperatorsPortAsksForNoCertificate() throws Exception {
        broker.set("tls-client-ca", Files.writeString(folder.resolve("ca"), authority.getCertificatePEM()));

        assertThat(send("https", "GET /health", "").status()).isEqualTo(200);
        assertThatThrownBy(() -> send("nsq-https", "GET /ping", "")).isInstanceOf(IOException.class);
    }

    @Test
    void aRenewedCertificateServesNewClientsAndOpenOnesStay() throws Exception {
        var factory = broker.factory();
        factory.setPort(broker.address("amqps").getPort());
        factory.useSslProtocol(https.context(null));
        var open = broker.client(factory);
        X509Bundle second = new CertificateBuilder()
                .subject("CN=second")
                .addSanIpAddress("127.0.0.1")
                .notAfter(Instant.ofEpochSecond(4_102_444_800L))
                .buildIssuedBy(authority);

        mount(second, first);
        List<String> log = Logs.of(WatchedFiles.class.getName(), () -> {
            broker.running().reload();
            eventually(() -> assertThat(metrics().text()).contains("braid_tls_reload_failed 1"));
        });
        assertThat(log).anyMatch(line -> line.matches("Keeping the TLS .* does not hold the certificate's key.*"));
        assertThat(metrics().certificate()).isEqualTo(first.getCertificate());

        mount(second, second);
        eventually(() -> assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_tls_reload_failed 0", "braid_tls_certificate_expiry_timestamp_seconds 4102444800"));
        assertThat(metrics().certificate()).isEqualTo(second.getCertificate());
        assertThat(open.hasExchange("amq.direct")).isTrue();
    }

    private Https.Answer metrics() throws Exception {
        return send("https", "GET /metrics", "", AS_GUEST);
    }

    private Https.Answer send(String listener, String request, String body, String... headers) throws Exception {
        return https.send(broker.address(listener), request, body, headers);
    }

    private void mount(X509Bundle certificate, X509Bundle key) throws IOException {
        Path version = Files.createTempDirectory(folder, "version");
        Files.writeString(version.resolve("cert"), certificate.getCertificatePEM());
        Files.writeString(version.resolve("key"), key.getPrivateKeyPEM());
        Path link = Files.createSymbolicLink(folder.resolve("..next"), version);
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }
}
