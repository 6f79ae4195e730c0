package dev.braidmq.server.access;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.AMQChannel;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.engine.rig.LoggedLines;
import dev.braidmq.server.Server;
import dev.braidmq.server.fixture.Https;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** Logging in with OAuth 2 tokens, from an issuer on loopback. */
class TokenTest {
    private static final String ALL = "braid.configure:*/* braid.write:*/*/* braid.read:*/*/*";
    private static final String MANAGER = ALL + " braid.tag:management";

    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @RegisterExtension
    final LoggedLines audit = new LoggedLines("dev.braidmq.audit");

    @TempDir
    Path folder;

    private Issuer issuer;

    @BeforeEach
    void trustTheIssuer() throws Exception {
        issuer = new Issuer(null);
        broker.set("oauth2-jwks", issuer.url()).set("oauth2-resource-server-id", "braid");
    }

    @AfterEach
    void stopIssuer() {
        issuer.close();
    }

    @Test
    void scopesAreAllTheRightsThatABearerHas() throws Exception {
        broker.set("oauth2-scope-claims", "realm_access.roles").set("oauth2-username-claims", "preferred_username");
        broker.http().vhost("shop");
        String token =
                issuer.sign(claims("openid other.read:*/* braid.configure:%2F/{sub}-* braid.write:%2F/amq.topic/eu.*")
                        .claim("preferred_username", "guest")
                        .claim("realm_access", Map.of("roles", List.of("braid.tag:management"))));
        Client client = broker.client("", token, "/");

        client.queue("ann-1");
        client.publish("amq.topic", "eu.fr", "allowed");

        assertThat(client.attempt(own -> own.channel().queueDeclare("bob-1", true, false, false, null)))
                .startsWith("channel 403");
        assertThat(client.attempt(own -> own.channel().basicGet("ann-1", true))).startsWith("channel 403");
        assertThat(client.attempt(own -> own.channel().basicPublish("amq.topic", "us.ny", null, new byte[0])))
                .startsWith("channel 403");
        assertThatThrownBy(() -> broker.client("", token, "shop"))
                .rootCause()
                .hasMessageContaining("access to vhost 'shop' refused");
        assertThat(broker.http("", token).get("/api/whoami").toString())
                .contains("\"name\":\"guest\"", "\"tags\":[\"management\"]");
        assertThat(broker.http("", token).get("/api/vhosts").findValuesAsText("name"))
                .containsExactly("/");
        assertThat(broker.http("", token).status("/api/users")).isEqualTo(401);
    }

    @Test
    void aBearerDoesNotOwnTheConnectionsOfAStoredUserWithItsName() throws Exception {
        Client stored = broker.client();
        String token = issuer.sign(claims(MANAGER).subject("guest"));
        Http monitor =
                broker.http("", issuer.sign(claims("braid.tag:monitoring").subject("guest")));

        try (var ofStored = redis();
                var ofBearer = redis()) {
            ofStored.auth("guest", "guest");
            ofBearer.auth(token);
            assertThat(ofBearer.clientList().lines()).hasSize(1);
            assertThat(broker.http("", token).get("/api/connections")).hasSize(1);

            monitor.delete("/api/connections/username/guest");

            assertThat(monitor.get("/api/connections")).hasSize(2);
            assertThat(ofStored.ping()).isEqualTo("PONG");
            assertThat(stored.hasExchange("amq.direct")).isTrue();
        }
    }

    @Test
    void aBearerIsNeitherUnderTheLimitsOfSuchAUserNorTakenForThemInTheAuditTrail() throws Exception {
        String token = issuer.sign(claims(ALL + " braid.tag:administrator").subject("guest"));
        broker.http().put("/api/user-limits/guest/max-connections", Map.of("value", 1));

        broker.client("", token, "/").queue("of-bearer");
        broker.client().queue("of-stored");
        broker.client("", token, "/").sync();
        broker.http("", token).vhost("shop");

        assertThatThrownBy(broker::client).rootCause().hasMessageContaining("user connection limit (1)");
        assertThat(audit.all())
                .anyMatch(line -> line.matches("create bearer=guest .*of-bearer.*"))
                .anyMatch(line -> line.matches("create user=guest .*of-stored.*"))
                .anyMatch(line -> line.startsWith("vhost.create bearer=guest "));
    }

    @Test
    void aTokenThatIsNotTheIssuersForThisBrokerNowIsRefused() throws Exception {
        broker.set("oauth2-issuer", "test");
        Instant now = broker.clock().instant();
        String id = issuer.key.getKeyID();
        byte[] publicKey = issuer.key.toECPublicKey().getEncoded();
        String good = issuer.sign(claims(MANAGER));

        List<String> bad = List.of(
                issuer.sign(claims(MANAGER).audience("other")),
                issuer.sign(claims(MANAGER).issuer("other")),
                issuer.sign(claims(MANAGER).subject(null)),
                issuer.sign(claims(MANAGER).expirationTime(null)),
                issuer.sign(claims(MANAGER).expirationTime(Date.from(now))),
                issuer.sign(claims(MANAGER).notBeforeTime(Date.from(now.plusSeconds(120)))),
                Issuer.sign(claims(MANAGER), JWSAlgorithm.ES256, id, new ECDSASigner(Issuer.newKey())),
                Issuer.sign(claims(MANAGER), JWSAlgorithm.HS256, id, new MACSigner(publicKey)),
                new PlainJWT(claims(MANAGER).build()).serialize(),
                good.substring(0, good.lastIndexOf('.') + 1),
                "eyJub3QgSlNPTg.e30.AAAA");

        assertThat(statusAsBearer(good)).isEqualTo(200);
        for (String token : bad) {
            assertThat(statusAsBearer(token)).as("token %d", bad.indexOf(token)).isEqualTo(401);
        }
    }

    @Test
    void everyProtocolTakesATokenAndEndsWithItUnlessItIsReplaced() throws Exception {
        String token = issuer.sign(claims(MANAGER));
        Client expiring = broker.client("", token, "/");
        Client renewed = broker.client("", token, "/");
        String console = "x-braid-console";
        var login = open("/api/braid/v1/session", console, "1");
        login.setDoOutput(true);
        login.getOutputStream().write(("{\"username\": \"x\", \"password\": \"" + token + "\"}").getBytes(UTF_8));
        String cookie = login.getHeaderField("set-cookie").split(";", 2)[0];
        assertThat(open("/api/braid/v1/session", console, "1", "cookie", cookie).getResponseCode())
                .isEqualTo(200);
        assertThat(new Http(broker.address("nsq-http"), "", token)
                        .send("POST", "/pub?topic=t", "hit")
                        .statusCode())
                .isEqualTo(200);

        try (var redis = redis();
                var nsq = new Socket(
                        InetAddress.getLoopbackAddress(), broker.address("nsq").getPort())) {
            assertThat(redis.auth(token)).isEqualTo("OK");
            nsq.setSoTimeout(Waiting.PATIENCE_MILLIS);
            var out = new DataOutputStream(nsq.getOutputStream());
            out.writeBytes("  V2AUTH\n");
            out.writeInt(token.length());
            out.writeBytes(token);
            var in = new DataInputStream(nsq.getInputStream());
            assertThat(new String(in.readNBytes(in.readInt()), UTF_8)).contains("\"identity\":\"ann\"");
            broker.advance(Duration.ofMinutes(59));
            updateSecret(renewed, issuer.sign(claims(ALL)));

            broker.advance(Duration.ofMinutes(1));

            eventually(() -> assertThat(closeOf(expiring)).contains("reply-code=320", "credential expired"));
            in.readAllBytes();
            assertThatThrownBy(redis::ping).isInstanceOf(JedisException.class);
        }
        assertThat(open("/api/braid/v1/session", console, "1", "cookie", cookie).getResponseCode())
                .isEqualTo(401);
        assertThat(renewed.hasExchange("amq.direct")).isTrue();
        broker.advance(Duration.ofHours(1));
        eventually(() -> assertThat(closeOf(renewed)).contains("credential expired"));
    }

    @Test
    void aNewSecretsRightsHoldAtOnceAndABadOneClosesTheConnection() throws Exception {
        Client consumer = broker.client("", issuer.sign(claims(ALL)), "/");
        Client publisher = consumer.sibling();
        consumer.queue("q");
        var inbox = consumer.consume("q");
        publisher.publish("amq.direct", "k", "allowed");

        updateSecret(consumer, issuer.sign(claims("braid.configure:*/*")));

        inbox.awaitCancelByBroker();
        assertThat(consumer.channel().consumerCount("q")).isZero();
        publisher.channel().basicPublish("amq.direct", "k", null, new byte[0]);
        assertThat(publisher.awaitClose()).startsWith("channel 403");
        for (String bad : List.of(
                "no token", issuer.sign(claims(ALL).subject("bob")), issuer.sign(claims("braid.read:shop/*")))) {
            Client client = broker.client("", issuer.sign(claims(ALL)), "/");
            assertThatThrownBy(() -> updateSecret(client, bad))
                    .isInstanceOf(ShutdownSignalException.class)
                    .hasMessageContaining("reply-code=530");
        }
    }

    @Test
    void keysAreFetchedForAnUnknownIdAtABoundedRateAndKeptWhileTheIssuerIsDown() throws Exception {
        String first = issuer.sign(claims(MANAGER));
        assertThat(statusAsBearer(first)).isEqualTo(200);
        issuer.key = Issuer.newKey();
        String second = issuer.sign(claims(MANAGER));

        assertThat(statusAsBearer(second)).isEqualTo(200);
        for (int i = 0; i < 5; i++) {
            assertThat(statusAsBearer(first)).isEqualTo(401);
        }
        assertThat(issuer.fetches).hasValue(2);

        issuer.status = 503;
        broker.advance(Duration.ofSeconds(10));
        assertThat(statusAsBearer(first)).isEqualTo(401);
        assertThat(issuer.fetches).hasValue(3);
        assertThat(statusAsBearer(second)).isEqualTo(200);

        issuer.key = Issuer.newKey();
        issuer.status = 200;
        broker.advance(Duration.ofMinutes(5));
        eventually(() -> assertThat(statusAsBearer(second)).isEqualTo(401));

        String last = issuer.sign(claims(MANAGER));
        assertThat(statusAsBearer(last)).isEqualTo(200);
        issuer.hasWithdrawnKey = true;
        eventually(() -> {
            broker.running().reload();
            assertThat(statusAsBearer(last)).isEqualTo(401);
        });
    }

    @Test
    void keysComeOverHttpsOnlyFromAnIssuerThatIsTrusted() throws Exception {
        var authority = Https.authority();
        Path trusted = Files.writeString(folder.resolve("ca"), Https.authority().getCertificatePEM());
        try (var secure = new Issuer(new Https(authority).context(Https.server(authority, "issuer")))) {
            broker.set("oauth2-jwks", secure.url()).set("oauth2-jwks-ca", trusted);
            String token = secure.sign(claims(MANAGER));
            assertThat(statusAsBearer(token)).isEqualTo(401);

            Files.writeString(trusted, authority.getCertificatePEM());

            eventually(() -> {
                broker.running().reload();
                assertThat(statusAsBearer(token)).isEqualTo(200);
            });
        }
    }

    @Test
    void keysUrlWithALoginStopsTheStart() {
        broker.set("oauth2-jwks", "https://ann:secret@127.0.0.1:1/keys");

        assertThatThrownBy(broker::running)
                .hasMessageContaining("take the user out")
                .hasMessageNotContaining("secret");
    }

    @Test
    void keysComeFromAFile() throws Exception {
        // Making an RSA key would take longer than all the rest.
        String pem = Files.readString(Path.of("../net/src/test/resources/keys/rsa-pkcs8.pem"));
        var secret = (RSAPrivateCrtKey) KeyFactory.getInstance("RSA")
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.replaceAll("-.*-", ""))));
        RSAKey rsa = new RSAKey.Builder(
                        Base64URL.encode(secret.getModulus()), Base64URL.encode(secret.getPublicExponent()))
                .keyID("rsa")
                .build();
        Path file = Files.writeString(folder.resolve("keys"), "{\"keys\": [");
        broker.set("oauth2-jwks", file).set("oauth2-scope-prefix", "none");
        assertThatThrownBy(() -> Server.start(broker.settings()).close())
                .hasMessageContaining(file + " is not a JSON Web Key Set");
        Files.writeString(file, new JWKSet().toString());
        assertThatThrownBy(() -> Server.start(broker.settings()).close())
                .hasMessageContaining(file + " has no RSA or EC key");

        Files.writeString(file, "\ufeff" + new JWKSet(List.of(issuer.key, rsa)));

        String token = Issuer.sign(claims("tag:management"), JWSAlgorithm.RS256, "rsa", new RSASSASigner(secret));
        assertThat(statusAsBearer(token)).isEqualTo(200);

        Files.writeString(file, new JWKSet().toString());
        broker.running().reload();
        eventually(() -> assertThat(statusAsBearer(token)).isEqualTo(401));
    }

    @Test
    void anAmqp10ConnectionGoesByItsNewestTokenUntilThatExpires() throws Exception {
        broker.client().queue("q");
        var later = Date.from(broker.clock().instant().plus(Duration.ofHours(3)));
        try (var renewing = new RawPeer(broker.address("amqp")).start("", issuer.sign(claims(ALL)));
                var narrowed = new RawPeer(broker.address("amqp")).start("", issuer.sign(claims(ALL)));
                var refused = new RawPeer(broker.address("amqp")).start("", issuer.sign(claims(ALL)));
                var expiring = new RawPeer(broker.address("amqp")).start("", issuer.sign(claims(ALL)))) {
            putToken(renewing, issuer.sign(claims(ALL).expirationTime(later)));
            assertThat(renewing.receive().section(Properties.class).getSubject())
                    .isEqualTo("204");
            narrowed.attachSender(2, "/queues/q");
            putToken(narrowed, issuer.sign(claims("braid.read:*/*")));
            assertThat(narrowed.error()).startsWith("session amqp:unauthorized-access write access");
            putToken(refused, "no token");
            assertThat(refused.error()).startsWith("connection amqp:unauthorized-access New secret was refused");

            broker.advance(Duration.ofHours(2));

            assertThat(expiring.error()).isEqualTo("connection amqp:unauthorized-access credential expired");
            renewing.attachSender(2, "/queues/q");
        }
    }

    private static void putToken(RawPeer peer, String token) throws IOException {
        Map<Symbol, Object> paired = Map.of(Symbol.valueOf("paired"), true);
        peer.attach(RawPeer.receiver(0, "/management").setName("pair").setProperties(paired));
        peer.send(peer.credit(0, 0, 1));
        peer.attach(RawPeer.sender(1, "/management").setName("pair").setProperties(paired));
        peer.expect(Flow.class);
        var request = new Properties()
                .setMessageId("1")
                .setTo("/auth/tokens")
                .setSubject("PUT")
                .setReplyTo("$me");
        peer.transfer(
                peer.delivery(1).setSettled(true),
                RawPeer.encode(request, new AmqpValue<>(new Binary(token.getBytes(UTF_8)))));
    }

    private JWTClaimsSet.Builder claims(String scope) {
        return new JWTClaimsSet.Builder()
                .issuer("test")
                .audience(List.of("account", "braid"))
                .subject("ann")
                .expirationTime(Date.from(broker.clock().instant().plus(Duration.ofHours(1))))
                .claim("scope", scope);
    }

    private Jedis redis() {
        return new Jedis("127.0.0.1", broker.address("redis").getPort(), Waiting.PATIENCE_MILLIS);
    }

    private int statusAsBearer(String token) throws IOException {
        return open("/api/whoami", "authorization", "Bearer " + token).getResponseCode();
    }

    private HttpURLConnection open(String path, String... headers) throws IOException {
        var url = URI.create("http://127.0.0.1:" + broker.address("http").getPort() + path)
                .toURL();
        var request = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        request.setReadTimeout(Waiting.PATIENCE_MILLIS);
        request.setRequestProperty("Connection", "close");
        for (int at = 0; at < headers.length; at += 2) {
            request.setRequestProperty(headers[at], headers[at + 1]);
        }
        return request;
    }

    /** The client does this by itself only on a timer. */
    private static void updateSecret(Client client, String secret) throws Exception {
        var channelZero = AMQConnection.class.getDeclaredField("_channel0");
        channelZero.setAccessible(true);
        ((AMQChannel) channelZero.get(client.connection()))
                .rpc(new AMQImpl.Connection.UpdateSecret(LongStringHelper.asLongString(secret), "test"));
    }

    private static String closeOf(Client client) {
        return String.valueOf(client.connection().getCloseReason());
    }
}
