package dev.braidmq.server.access;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** AMQPS from PEM files, with and without client certificates. */
class TlsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @TempDir
    Path folder;

    private X509Bundle authority;

    @BeforeEach
    void serveTls() throws Exception {
        authority = authority("test");
        serve(CertificateBuilder.Algorithm.ecp256);
    }

    @ParameterizedTest
    @CsvSource({"ecp256, TLSv1.3", "rsa2048, TLSv1.2"})
    void clientThatVerifiesTheBrokerExchangesMessages(CertificateBuilder.Algorithm key, String protocol)
            throws Exception {
        serve(key);
        var client = broker.client(factory(protocol, null));
        var body = noise(2 * MIB);
        client.queue("q");

        client.publish("", "q", PERSISTENT, body);

        assertThat(client.get("q").getBody()).isEqualTo(body);
        assertThat(broker.running().addresses().keySet())
                .containsExactly(
                        "amqp",
                        "amqps",
                        "nsq",
                        "nsq-http",
                        "nsq-https",
                        "nsq-lookup",
                        "nsq-lookup-https",
                        "redis",
                        "rediss",
                        "rocketmq",
                        "rocketmq-grpc",
                        "http",
                        "https");
    }

    @Test
    void clientNeedsACertificateFromTheNamedAuthority() throws Exception {
        var clients = authority("clients");
        broker.set("tls-client-ca", write("ca.pem", clients.getCertificatePEM()));
        // It bears the same name, so that the client does offer the certificate.
        var impostor = authority("clients");

        assertThatThrownBy(() -> broker.client(factory("TLSv1.3", null))).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> broker.client(factory("TLSv1.3", impostor))).isInstanceOf(IOException.class);
        assertThat(broker.client(factory("TLSv1.3", clients)).hasExchange("amq.direct"))
                .isTrue();
    }

    @Test
    void theHealthCheckFailsForACertificateThatExpiresInTime() throws Exception {
        var check = "/api/health/checks/certificate-expiration/";

        assertThat(broker.http().status(check + "0/days")).isEqualTo(200);
        assertThat(broker.http().send("GET", check + "1/weeks", null).refusal()).isEqualTo("503 Certificates expiring");
    }

    @Test
    void certificateDoesNotReplaceThePassword() throws Exception {
        broker.set("tls-client-ca", write("ca.pem", authority.getCertificatePEM()));
        var factory = factory("TLSv1.3", authority);
        factory.setPassword("wrong");

        assertThatThrownBy(() -> broker.client(factory)).isInstanceOf(AuthenticationFailureException.class);
        factory.setSaslConfig(DefaultSaslConfig.EXTERNAL);
        assertThatThrownBy(() -> broker.client(factory)).hasMessageContaining("No compatible authentication mechanism");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    distinguished_name | CN=cli\\,ent,EMAILADDRESS=a@shop.example,O=Caf\\C3\\A9=1
                    common_name        | cli,ent
                    uri                | spiffe://shop/client
                    """)
    void certificateLogsInTheUserThatItNames(String field, String user) throws Exception {
        broker.set("tls-client-ca", write("ca.pem", authority.getCertificatePEM()))
                .set("tls-login-from", field);
        var factory = factory("TLSv1.3", authority);
        factory.setSaslConfig(DefaultSaslConfig.EXTERNAL);
        assertThatThrownBy(() -> broker.client(factory)).isInstanceOf(AuthenticationFailureException.class);

        broker.http().put("/api/users/" + Http.escape(user), Map.of("password_hash", "", "tags", ""));
        broker.http().permit(user, "/", ".*", ".*", ".*");
        broker.client(factory);

        assertThat(broker.http().get("/api/connections").findValuesAsText("user"))
                .containsExactly(user);
    }

    @Test
    void anAmqp10ClientLogsInByCertificateOnTheSamePort() throws Exception {
        broker.set("tls-client-ca", write("ca.pem", authority.getCertificatePEM()))
                .set("tls-login-from", "common_name");
        broker.http().put("/api/users/" + Http.escape("cli,ent"), Map.of("password_hash", "", "tags", ""));
        broker.http().permit("cli,ent", "/", ".*", ".*", ".*");
        var sockets = factory("TLSv1.3", authority).getSocketFactory();

        try (var peer = new RawPeer(
                sockets.createSocket("127.0.0.1", broker.address("amqps").getPort()))) {
            assertThat(peer.logIn("EXTERNAL", "")).isEqualTo(SaslCode.OK);
            peer.open(new Open());

            assertThat(broker.http().get("/api/connections").toString())
                    .contains("\"user\":\"cli,ent\"", "\"ssl\":true", "\"auth_mechanism\":\"EXTERNAL\"");
        }
    }

    @Test
    void plainClientOnTheTlsPortIsDroppedAndHarmsNoOther() throws Exception {
        var secure = broker.client(factory("TLSv1.3", null));
        var plain = broker.factory();
        plain.setPort(broker.address("amqps").getPort());

        assertThatThrownBy(() -> broker.client(plain)).isInstanceOf(IOException.class);

        assertThat(secure.hasExchange("amq.direct")).isTrue();
    }

    @Test
    void unreadableKeyStopsTheStartAndIsNamedButNotShown() throws Exception {
        var key = write("key.pem", "not a key, but still a secret");

        assertThatThrownBy(() -> Server.start(broker.settings()).close())
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(key.toString())
                .hasMessageNotContaining("still a secret");
    }

    @Test
    void keyOfAnotherCertificateStopsTheStart() throws Exception {
        var key = write("key.pem", authority.getPrivateKeyPEM());

        assertThatThrownBy(() -> Server.start(broker.settings()).close())
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(key.toString());
    }

    /** Serves a certificate behind an intermediate one, which clients learn only from the broker. */
    private void serve(CertificateBuilder.Algorithm key) throws Exception {
        var intermediate = new CertificateBuilder()
                .subject("CN=intermediate")
                .setIsCertificateAuthority(true)
                .buildIssuedBy(authority);
        var server = new CertificateBuilder()
                .algorithm(key)
                .subject("CN=broker")
                .addSanIpAddress("127.0.0.1")
                .addExtendedKeyUsageServerAuth()
                .buildIssuedBy(intermediate);
        broker.set("amqps-port", 0)
                .set("tls-cert", write("cert.pem", server.getCertificatePEM() + intermediate.getCertificatePEM()))
                .set("tls-key", write("key.pem", server.getPrivateKeyPEM()));
    }

    /** A client that checks the broker's certificate and address, and has one of its own unless the issuer is null. */
    private ConnectionFactory factory(String protocol, X509Bundle issuer) throws Exception {
        var keys = issuer == null
                ? null
                : new CertificateBuilder()
                        .subject("CN=cli\\,ent,EMAILADDRESS=a@shop.example,O=Café\\=1")
                        .addSanUriName("spiffe://shop/client")
                        .addExtendedKeyUsageClientAuth()
                        .buildIssuedBy(issuer)
                        .toKeyManagerFactory()
                        .getKeyManagers();
        var context = SSLContext.getInstance(protocol);
        context.init(keys, new TrustManager[] {authority.toTrustManager()}, null);
        var factory = broker.factory();
        factory.setPort(broker.address("amqps").getPort());
        factory.useSslProtocol(context);
        factory.enableHostnameVerification();
        return factory;
    }

    private static X509Bundle authority(String name) throws Exception {
        return new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
