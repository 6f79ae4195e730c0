package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Http;
import dev.braidmq.engine.rig.LoggedLines;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.exceptions.JedisDataException;

/** What the log says of each protocol's clients. */
class AuditTest extends WithAllClients {
    private static final String FROM = " address=127.0.0.1:PORT";

    @RegisterExtension
    final LoggedLines audit = new LoggedLines("dev.braidmq.audit");

    @RegisterExtension
    final LoggedLines connections = new LoggedLines("dev.braidmq.connections");

    @Test
    void administrationIsLoggedOnceAndWithoutSecrets() throws Exception {
        Http http = start();
        String hash = Http.saltedHash("SHA-256", "hunter2");
        for (int twice = 0; twice < 2; twice++) {
            http.put("/api/vhosts/shop", Map.of());
            http.put("/api/users/ann", Map.of("password_hash", hash, "tags", "management", "secret_key", "hunter3"));
            http.permit("ann", "shop", "^ann", "", ".*");
            http.policy("^q", Map.of("max-length", 5));
        }
        http.put("/api/users/ann", Map.of("tags", "administrator"));
        var export = http.get("/api/definitions");
        http.delete("/api/permissions/shop/ann");
        http.delete("/api/policies/%2F/policy");
        http.delete("/api/users/ann");
        assertThat(http.send("DELETE", "/api/users/guest", null).statusCode()).isEqualTo(400);
        for (String query : List.of("?dry_run=true", "", "")) {
            http.post("/api/definitions" + query, export);
        }
        assertThat(http.status(OWN + "/backup")).isEqualTo(200);
        http.delete("/api/vhosts/shop");

        String permission = "permission.set vhost=shop name=ann configure=\"^ann\" write=\"\" read=\".*\"";
        String policy =
                "policy.set vhost=/ name=policy pattern=\"^q\" apply_to=all priority=0 definition=\"max-length=5\"";
        List<String> lines = takeBy("guest", "http");
        assertThat(lines.get(0)).startsWith("vhost.create vhost=shop");
        assertThat(lines.subList(1, lines.size()))
                .containsExactly(
                        "permission.set vhost=shop name=guest configure=\".*\" write=\".*\" read=\".*\"",
                        "user.create name=ann tags=management password=set",
                        "user.change name=ann secret_key=set",
                        permission,
                        policy,
                        "user.change name=ann tags=administrator former_tags=management",
                        "export",
                        "permission.delete vhost=shop name=ann",
                        "policy.delete vhost=/ name=policy",
                        "user.delete name=ann",
                        "user.create name=ann tags=administrator password=set",
                        permission,
                        policy,
                        "import in=\"/,shop\" users=1 permissions=1 policies=1",
                        "backup",
                        "vhost.delete vhost=shop");
    }

    @Test
    void whatBoundsATenantIsLoggedWhetherARouteOrAnImportSetsIt() throws Exception {
        var http = broker.http();
        http.put("/api/vhost-limits/%2F/max-queues", Map.of("value", 3));
        http.put("/api/user-limits/guest/max-channels", Map.of("value", 9));
        http.put("/api/operator-policies/%2F/cap", Map.of("pattern", "q", "definition", Map.of("expires", 5)));
        http.put("/api/topic-permissions/%2F/guest", Map.of("exchange", "amq.topic", "write", "a", "read", "b"));
        List<String> set = takeBy("guest", "http");
        var export = http.get("/api/definitions");
        http.delete("/api/vhost-limits/%2F/max-queues");
        http.delete("/api/user-limits/guest/max-channels");
        http.delete("/api/operator-policies/%2F/cap");
        http.delete("/api/topic-permissions/%2F/guest");
        List<String> lifted = takeBy("guest", "http");
        http.post("/api/definitions", export);

        assertThat(set.get(0)).startsWith("vhost.change vhost=/").endsWith("limits=\"max-queues=3\"");
        assertThat(set)
                .endsWith(
                        "user.limit name=guest limits=\"max-channels=9\"",
                        "operator.policy.set vhost=/ name=cap pattern=q apply_to=all priority=0 definition=\"expires=5\"",
                        "topic.permission.set vhost=/ name=guest exchange=amq.topic write=a read=b");
        assertThat(lifted)
                .endsWith(
                        "user.limit name=guest",
                        "operator.policy.delete vhost=/ name=cap",
                        "topic.permission.delete vhost=/ name=guest exchange=amq.topic");
        assertThat(takeBy("guest", "http")).containsAll(set);
    }

    @Test
    void amqpsChangesAreLoggedAndItsMessagesAndRedeclarationsAreNot() throws Exception {
        start();
        var channel = amqp().channel();
        for (int twice = 0; twice < 2; twice++) {
            channel.exchangeDeclare("x", "headers");
            channel.queueDeclare("q", true, false, false, Map.of("x-max-length", 9, "x-token", "hunter2"));
            channel.queueBind("q", "x", "k", Map.of("token", "hunter2"));
        }
        amqp().fill("q", "a", "b", "c");
        amqp().ack(amqp().get("q"));
        for (int twice = 0; twice < 2; twice++) {
            channel.queuePurge("q");
            channel.queueUnbind("q", "x", "k", Map.of("token", "hunter2"));
            channel.exchangeDelete("x");
        }
        channel.queueDelete("q");
        channel.queueDelete("q");

        assertThat(takeBy("guest", "amqp"))
                .containsExactly(
                        "create vhost=/ target=exchange:x type=headers durable=false",
                        "create vhost=/ target=queue:q durable=true exclusive=false auto_delete=false"
                                + " arguments=\"x-max-length=9,x-token\"",
                        "bind vhost=/ target=queue:q source=exchange:x key=k arguments=token",
                        "purge vhost=/ target=queue:q what=ready messages=2",
                        "unbind vhost=/ target=queue:q source=exchange:x key=k arguments=token",
                        "delete vhost=/ target=exchange:x",
                        "delete vhost=/ target=queue:q messages=0");
    }

    @Test
    void workOnBacklogsAndLinksIsLogged() throws Exception {
        amqp().deadLettering("q", Map.of("x-retention", "1h"));
        amqp().fill("q", "a");
        amqp().reject(amqp().get("q"));
        amqp().awaitCount("dead", 1);
        redis().rpush("jobs", "a", "b");
        audit.take();

        for (int twice = 0; twice < 2; twice++) {
            post("/redrive/%2F", Map.of("address", "queue:dead"));
            post("/replay/%2F", Map.of("address", "queue:q", "since", 0));
            post("/queues/%2F/q/pause", Map.of());
        }
        post("/lists/%2F/jobs/purge", Map.of());
        long id = link("list:jobs", "queue:q");
        broker.http().delete(OWN + "/links/%2F/" + id);

        assertThat(takeBy("guest", "http"))
                .containsExactly(
                        "redrive vhost=/ target=queue:dead messages=1",
                        "replay vhost=/ target=queue:q since=1970-01-01T00:00:00Z messages=1",
                        "pause vhost=/ target=queue:q",
                        "purge vhost=/ target=list:jobs what=items messages=2",
                        "link vhost=/ target=queue:q source=list:jobs key=\"\" id=" + id,
                        "unlink vhost=/ target=queue:q source=list:jobs key=\"\" id=" + id);
    }

    @Test
    void theOtherProtocolsAdministrationIsLogged() throws Exception {
        start();
        redis().set("k", "v");
        redis().flushAll();
        redis().flushAll();
        assertThat(takeBy("anonymous", "redis")).containsExactly("flush vhost=/ db=0 keys=1");

        for (String path : List.of(
                "/topic/create",
                "/topic/create",
                "/channel/create",
                "/pub",
                "/channel/empty",
                "/channel/delete",
                "/topic/delete")) {
            assertThat(broker.nsqHttp()
                            .send("POST", path + "?topic=n&channel=c", new byte[1])
                            .statusCode())
                    .isEqualTo(200);
        }
        assertThat(takeBy("guest", "nsq"))
                .map(line -> line.replaceFirst("(?<=^delete vhost=/ target=topic:n) .*", ""))
                .containsExactly(
                        "create vhost=/ target=topic:n ephemeral=false",
                        "create vhost=/ target=channel:n/c ephemeral=false",
                        "purge vhost=/ target=channel:n/c what=unfinished messages=1",
                        "delete vhost=/ target=channel:n/c messages=0",
                        "delete vhost=/ target=topic:n");

        createTopic(1);
        createTopic(1);
        createTopic(2);
        admin().deleteTopicInBroker(address(), "t", PATIENCE_MILLIS);
        assertThat(takeBy("anonymous", "rocketmq"))
                .containsExactly(
                        "create vhost=/ target=topic:t partitions=1 readable=true writable=true",
                        "change vhost=/ target=topic:t partitions=2 readable=true writable=true",
                        "delete vhost=/ target=topic:t messages=0");
    }

    @Test
    void aFailedLoginIsLoggedOnEveryPortAndNamesOnlyAUserWhoExists() throws Exception {
        start();
        assertThatThrownBy(() -> broker.client("guest", "hunter2", "/")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> redis().auth("hunter2", "guest")).isInstanceOf(JedisDataException.class);
        assertThat(broker.http("guest", "hunter2").status("/api/users")).isEqualTo(401);
        assertThat(new Http(broker.address("nsq-http"), "guest", "hunter2").status("/stats"))
                .isEqualTo(401);
        talk("nsq", "  V2AUTH\n\0\0\0\7hunter2");

        String wrong = FROM + " user=guest reason=\"wrong password\"";
        eventually(() -> assertThat(audit.all())
                .containsExactlyInAnyOrder(
                        "login.fail protocol=amqp" + wrong,
                        "login.fail protocol=redis" + FROM + " reason=\"unknown user\"",
                        "login.fail protocol=http" + wrong,
                        "login.fail protocol=nsq" + wrong,
                        "login.fail protocol=nsq" + FROM + " reason=\"the credentials are not user:password\""));
    }

    @Test
    void connectionsAreLoggedWithWhyTheyClosedAndProbesAreNot() throws Exception {
        Http http = start();
        for (String port : List.of("amqp", "nsq", "redis", "rocketmq", "http")) {
            talk(port, "");
        }
        talk("redis", "AUTH guest guest\r\nPING\r\n");
        assertThat(http.status("/health")).isEqualTo(200);
        assertThat(connections.take()).isEmpty();

        talk("redis", "GET k\r\n");
        talk("nsq", "  V2NONSENSE\n");
        broker.client().connection().close();
        broker.client();
        http.delete("/api/connections/username/guest");

        String redis = " user=anonymous protocol=redis" + FROM + " vhost=/ ";
        String amqp = " user=guest protocol=amqp" + FROM + " vhost=/ ";
        eventually(() -> assertThat(connections.all())
                .containsExactlyInAnyOrder(
                        "connection.open" + redis + "tls=false",
                        "connection.close" + redis + "reason=\"the client hung up\" seconds=0",
                        "connection.error protocol=nsq" + FROM + " reason=\"E_INVALID invalid command\"",
                        "connection.open" + amqp + "tls=false",
                        "connection.close" + amqp + "reason=\"the client closed it\" seconds=0",
                        "connection.open" + amqp + "tls=false",
                        "connection.close" + amqp
                                + "reason=\"CONNECTION_FORCED - Closed via management plugin\" seconds=0"));
        assertThat(takeBy("guest", "http")).containsExactly("disconnect vhost=/ name=guest client=127.0.0.1:PORT");
    }

    private Http start() {
        Http http = broker.http();
        audit.take();
        return http;
    }

    /** Takes the trail's lines, which must all name one client, and leaves that out of them. */
    private List<String> takeBy(String user, String protocol) {
        String client = " user=" + user + " protocol=" + protocol + FROM;
        List<String> lines = audit.take();
        assertThat(lines).allMatch(line -> line.contains(client));
        return lines.stream().map(line -> line.replace(client, "")).toList();
    }

    /** Says something, hangs up, and waits until the broker has too. */
    private void talk(String listener, String text) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(broker.address(listener));
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(text.getBytes(UTF_8));
            socket.shutdownOutput();
            socket.getInputStream().readAllBytes();
        }
    }
}
