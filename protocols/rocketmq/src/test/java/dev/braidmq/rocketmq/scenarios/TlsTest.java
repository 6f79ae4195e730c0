package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.rocketmq.grpc.GrpcSocket;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS and plain connections on one port. */
class TlsTest extends WithRocketMq {
    @TempDir
    Path folder;

    private X509Bundle authority;

    @BeforeEach
    void serveTls() throws Exception {
        authority = new CertificateBuilder()
                .subject("CN=test")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        var server = new CertificateBuilder()
                .subject("CN=broker")
                .addExtendedKeyUsageServerAuth()
                .buildIssuedBy(authority);
        broker.set("amqps-port", 0)
                .set("tls-cert", Files.writeString(folder.resolve("cert.pem"), server.getCertificatePEM()))
                .set("tls-key", Files.writeString(folder.resolve("key.pem"), server.getPrivateKeyPEM()));
    }

    @Test
    void secureAndPlainClientsExchangeMessages() throws Exception {
        createTopic(1);
        var body = noise(MIB);
        var sender = new DefaultMQProducer("secure");
        sender.setUseTLS(true);
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setUseTLS(true);
        consumer.start();

        send(List.of("plain"));
        start(sender).send(new Message("t", body));

        assertThat(arrivals.await(2)).map(MessageExt::getBody).containsExactly(bytes("plain"), body);
    }

    @Test
    void clientAuthorityKeepsOutPlainClientsAndThoseWithoutACertificate() throws Exception {
        broker.set("tls-client-ca", Files.writeString(folder.resolve("ca.pem"), authority.getCertificatePEM()));
        var keys = new CertificateBuilder()
                .subject("CN=client")
                .addExtendedKeyUsageClientAuth()
                .buildIssuedBy(authority)
                .toKeyManagerFactory()
                .getKeyManagers();

        assertThat(connect().ask(Requests.send("t", bytes("plain"))).getRemark())
                .contains("TLS");
        try (var grpc = new GrpcSocket(broker.address("rocketmq-grpc"))) {
            assertThat(grpc.ask(GrpcSocket.sending(GrpcSocket.message(bytes("plain"))))
                            .getMessage())
                    .contains("TLS");
        }
        assertThatThrownBy(() -> secure(null).send("unknown")).isInstanceOf(IOException.class);

        var known = secure(keys);
        known.send("known");
        assertThat(texts(known.read("t"))).containsExactly("known");
    }

    @Test
    void theGrpcPortShowsTheBrokersCertificateAndOffersHttp2() throws Exception {
        var context = SSLContext.getInstance("TLS");
        context.init(null, new TrustManager[] {authority.toTrustManager()}, null);
        var address = broker.address("rocketmq-grpc");
        try (var socket =
                (SSLSocket) context.getSocketFactory().createSocket(address.getAddress(), address.getPort())) {
            var parameters = socket.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"grpc-exp", "h2"});
            socket.setSSLParameters(parameters);

            socket.startHandshake();

            assertThat(socket.getApplicationProtocol()).isEqualTo("h2");
        }
    }

    private RemotingSocket secure(KeyManager[] keys) throws Exception {
        var context = SSLContext.getInstance("TLS");
        context.init(keys, new TrustManager[] {authority.toTrustManager()}, null);
        return connect(context.getSocketFactory());
    }
}
