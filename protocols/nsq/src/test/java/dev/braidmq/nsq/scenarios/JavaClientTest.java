package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sproutsocial.nsq.Client;
import com.sproutsocial.nsq.Config;
import com.sproutsocial.nsq.Message;
import com.sproutsocial.nsq.NSQException;
import com.sproutsocial.nsq.Publisher;
import com.sproutsocial.nsq.Subscriber;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client nsq-j, with each of the upgrades that IDENTIFY can ask for. */
class JavaClientTest extends WithNsq {
    private final Client client = new Client();
    private final Config config = new Config();
    private final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();

    @TempDir
    Path folder;

    /** The client's own pool has six threads, which would reorder what the broker sent in order. */
    @BeforeEach
    void handleMessagesOneAtATime() {
        client.setExecutor(Executors.newSingleThreadExecutor());
    }

    @AfterEach
    void stopClient() {
        client.stop(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "deflate", "snappy", "tls", "tls deflate", "tls snappy"})
    void bodiesOfEverySizeArriveWholeThroughLookup(String features) throws Exception {
        serveTls();
        config.setTlsV1(features.contains("tls"));
        config.setDeflate(features.contains("deflate"));
        config.setSnappy(features.contains("snappy"));
        var bodies = List.of(
                bytes("a"),
                noise(MIB),
                bytes(HexFormat.of().formatHex(noise(20_000)).repeat(10)),
                bytes("z"));
        var publisher = publisher();

        publisher.publish("t", bodies.get(0));
        publisher.publish("t", bodies.subList(1, bodies.size()));
        subscribeThroughLookup();

        for (var body : bodies) {
            var message = next();
            assertThat(message.getData()).isEqualTo(body);
            message.finish();
        }
        awaitStat("c", "in_flight_count", 0);
        var consumer = channel("c").at("/clients/0");
        for (var feature : List.of("tls", "deflate", "snappy")) {
            assertThat(consumer.path(feature).asBoolean()).as(feature).isEqualTo(features.contains(feature));
        }
    }

    @Test
    void deferredAndRequeuedMessagesComeWhenDue() throws Exception {
        publisher().publishDeferred("t", bytes("later"), 1, TimeUnit.MINUTES);
        eventually(() -> assertThat(topicNames()).contains("t"));
        subscribeThroughLookup();
        awaitStat("c", "deferred_count", 1);

        broker.advance(ofMinutes(2));
        var first = next();
        first.requeue(5000);
        awaitStat("c", "deferred_count", 1);
        broker.advance(ofSeconds(6));

        var second = next();
        assertThat(second.getId()).isEqualTo(first.getId());
        assertThat(second.getAttempts()).isEqualTo(2);
    }

    @Test
    void clientAuthorityShutsOutClientsWithoutTlsOrACertificate() throws Exception {
        var authority = serveTls();
        broker.set("tls-client-ca", Files.writeString(folder.resolve("ca.pem"), authority.getCertificatePEM()));
        config.setTlsV1(true);

        assertThat(connect().send("PUB t", "plain").fatalError()).isEqualTo("E_INVALID");
        assertThat(connect().send("AUTH", "guest:guest").fatalError()).isEqualTo("E_INVALID");
        // After any other publish that fails, this client sleeps for ten seconds.
        assertThatThrownBy(() -> publisher().publishDeferred("t", bytes("no certificate"), 1, TimeUnit.SECONDS))
                .isInstanceOf(NSQException.class);
        var own = new CertificateBuilder()
                .subject("CN=client")
                .addExtendedKeyUsageClientAuth()
                .buildIssuedBy(authority);
        trust(authority, own.toKeyManagerFactory().getKeyManagers());
        publisher().publish("t", bytes("certified"));

        assertThat(topic().path("message_count").asInt()).isEqualTo(1);
    }

    private X509Bundle serveTls() throws Exception {
        var authority = new CertificateBuilder()
                .subject("CN=test")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        var server = new CertificateBuilder()
                .subject("CN=broker")
                .addExtendedKeyUsageServerAuth()
                .buildIssuedBy(authority);
        broker.set("tls-cert", Files.writeString(folder.resolve("cert.pem"), server.getCertificatePEM()))
                .set("tls-key", Files.writeString(folder.resolve("key.pem"), server.getPrivateKeyPEM()));
        trust(authority, null);
        return authority;
    }

    private void trust(X509Bundle authority, KeyManager[] own) throws Exception {
        var context = SSLContext.getInstance("TLS");
        context.init(own, new TrustManager[] {authority.toTrustManager()}, null);
        client.setSSLSocketFactory(context.getSocketFactory());
    }

    private Publisher publisher() {
        var publisher = new Publisher(client, hostAndPort("nsq"), null);
        publisher.setConfig(config);
        return publisher;
    }

    private void subscribeThroughLookup() {
        var subscriber = new Subscriber(client, 60, 1, hostAndPort("nsq-lookup"));
        subscriber.setConfig(config);
        subscriber.setMaxFlushDelayMillis(10);
        subscriber.subscribe("t", "c", 10, inbox::add);
    }

    private String hostAndPort(String listener) {
        return "127.0.0.1:" + broker.address(listener).getPort();
    }

    private Message next() throws InterruptedException {
        var message = inbox.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        assertThat(message).as("the next message").isNotNull();
        return message;
    }
}
