package dev.braidmq.redis.scenarios;

import static dev.braidmq.redis.scenarios.RespSocket.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.pkitesting.CertificateBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** AUTH, permissions, vhosts and TLS. */
class AccessTest extends WithRedis {
    private static final String WRONG = "-WRONGPASS invalid username-password pair or user is disabled.";

    @BeforeEach
    void addUser() throws Exception {
        broker.http().user("app", "secret");
    }

    @Test
    void userIsNamedInAnyOfThreeWays() throws Exception {
        var client = connect().expect("AUTH app wrong", WRONG).expect("AUTH secret", WRONG);
        client.expect("HELLO 3 AUTH app wrong", WRONG);
        assertThat(client.ask("CLIENT INFO")).contains("user=anonymous resp=2");

        for (var login : List.of("AUTH app secret", "AUTH app:secret", "HELLO 2 AUTH default app:secret")) {
            client.expect("RESET", "+RESET");
            assertThat(client.ask(login)).doesNotStartWith("-");
            assertThat(client.ask("CLIENT INFO")).contains("user=app");
        }
    }

    @Test
    void commandsSentBehindAuthWaitForItsSlowCheck() throws Exception {
        broker.http().put("/api/users/app", Map.of("password", "other", "tags", ""));
        broker.http().permit("app", "/", "", "", "");

        var client = connect().write(request("HELLO 3 AUTH app other") + request("SET k v"));

        assertThat(client.read()).startsWith("%[server");
        assertThat(client.read()).startsWith("-NOPERM");
    }

    /** Without the default vhost, even a client on loopback has to log in. */
    @Test
    void clientThatMustLogInGetsLittleTimeAndFewBytes() throws Exception {
        broker.http().vhost("shop");
        broker.http().permit("app", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/vhosts/%2F");
        broker.set("handshake-timeout", "2s");
        restart();

        var known =
                connect().expect("GET k", "-NOAUTH Authentication required.").ok("AUTH app secret");
        assertThat(connect().send("SET k", "x".repeat(20_000)).rest()).contains("bytes came before AUTH");
        assertThat(connect().write("RESET\r\n".repeat(3000)).rest()).contains("bytes came before AUTH");
        var silent = connect();
        assertThat(silent.ask("HELLO 3")).startsWith("-NOAUTH");

        assertThat(silent.rest()).contains("--handshake-timeout");
        known.expect("GET k", "nil");
    }

    @Test
    void eachUseNeedsItsRightOnTheName() throws Exception {
        connect().expect("RPUSH hidden a", ":1").expect("RPUSH own a", ":1");
        broker.http().permit("app", "/", "", "^own", "^own");
        var client = connect().ok("AUTH app secret");

        for (var refused : List.of(
                "LRANGE hidden 0 -1",
                "RPUSH hidden b",
                "BLPOP absent 0",
                "DEL hidden",
                "LMOVE own hidden LEFT LEFT",
                "RENAME hidden own2",
                "SORT hidden ALPHA",
                "WATCH hidden",
                "FLUSHALL",
                "FLUSHDB",
                "PUBLISH hidden a",
                "SUBSCRIBE hidden")) {
            assertThat(client.ask(refused)).as(refused).startsWith("-NOPERM");
        }
        client.expect("KEYS *", "[own]").expect("SCAN 0 COUNT 100", "[0 [own]]").expect("LPOP own", "a");
        connect().expect("LRANGE hidden 0 -1", "[a]");
    }

    @Test
    void patternBringsOnlyTheChannelsThatItsUserMayRead() throws Exception {
        broker.http().permit("app", "/", "", "", "^own");
        var subscriber = connect().ok("AUTH app secret").expect("PSUBSCRIBE *", "[psubscribe * :1]");

        connect().expect("PUBLISH hidden a", ":0").expect("PUBLISH own b", ":1");

        assertThat(subscriber.read()).isEqualTo("[pmessage * own b]");
    }

    @Test
    void narrowedPermissionKeepsAnItemFromAWaiter() throws Exception {
        var waiter = connect().ok("AUTH app secret").block("BLPOP l 0");

        broker.http().permit("app", "/", "", "", "");

        connect().expect("RPUSH l a", ":1").expect("LLEN l", ":1");
        assertThat(waiter.read()).startsWith("-NOPERM");
    }

    @Test
    void deletedUserIsDisconnected() throws Exception {
        var waiter = connect().ok("AUTH app secret").block("BLPOP l 0");

        broker.http().delete("/api/users/app");

        assertThat(waiter.rest()).isEmpty();
        connect().expect("RPUSH l a", ":1").expect("LLEN l", ":1");
    }

    @Test
    void vhostsShareNoKeysChannelsOrClients() throws Exception {
        broker.http().vhost("shop");
        broker.http().permit("app", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/permissions/%2F/app");
        var outsider = connect().ok("SET k default").ok("CLIENT SETNAME outsider");
        connect().expect("SUBSCRIBE c", "[subscribe c :1]");

        var client = connect()
                .ok("AUTH app secret")
                .expect("GET k", "nil")
                .expect("PUBLISH c a", ":0")
                .ok("FLUSHALL");

        assertThat(client.ask("CLIENT LIST")).doesNotContain("outsider");
        outsider.expect("GET k", "default");
    }

    @Test
    void onlyAnAdministratorKillsTheClientsOfOtherUsers() throws Exception {
        var victim = connect().ok("AUTH app secret");
        var kill = "CLIENT KILL ID " + victim.ask("CLIENT ID").substring(1);

        connect().expect(kill, ":0").ok("AUTH guest guest").expect(kill, ":1");

        assertThat(victim.rest()).isEmpty();
    }

    @Test
    void tlsHasAPortOfItsOwn(@TempDir Path folder) throws Exception {
        var identity = new CertificateBuilder()
                .subject("CN=broker")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        broker.set("tls-cert", Files.writeString(folder.resolve("cert.pem"), identity.getCertificatePEM()))
                .set("tls-key", Files.writeString(folder.resolve("key.pem"), identity.getPrivateKeyPEM()))
                .set("amqps-port", 0)
                .set("rediss-port", 0);
        restart();
        var context = SSLContext.getInstance("TLSv1.3");
        context.init(null, new TrustManager[] {identity.toTrustManager()}, null);
        var address = broker.address("rediss");

        try (var client =
                new RespSocket(context.getSocketFactory().createSocket(address.getAddress(), address.getPort()))) {
            client.ok("AUTH app secret").ok("SET k v");
        }

        connect().expect("GET k", "v");
    }
}
