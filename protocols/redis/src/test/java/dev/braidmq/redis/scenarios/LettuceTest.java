package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.TestBroker;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.Consumer;
import io.lettuce.core.LMoveArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SslOptions;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XAutoClaimArgs;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.netty.pkitesting.CertificateBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Lettuce with its defaults, which include RESP3. */
@SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
class LettuceTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithRedis.PROTOCOLS);

    private final RedisClient lettuce = RedisClient.create();

    @AfterEach
    void hangUp() {
        lettuce.shutdown(Duration.ZERO, Duration.ofSeconds(5));
    }

    @Test
    void workerMovesEachJobToItsProcessingList() throws Exception {
        var producer = connect().sync();
        var worker = connect();
        var job = worker.async().blmove("jobs", "processing", LMoveArgs.Builder.rightLeft(), 0);
        awaitBlocked(producer);

        producer.lpush("jobs", "first", "second");

        assertThat(job.get()).isEqualTo("first");
        assertThat(producer.lrange("processing", 0, -1)).containsExactly("first");
        assertThat(worker.sync().lrem("processing", 1, "first")).isOne();
        assertThat(producer.keys("*")).containsExactly("jobs");
        assertThat(producer.clientInfo()).contains("resp=3");
    }

    @Test
    void scriptPutsADeadlineInASortedSetAndWakesItsWatcher() throws Exception {
        var redis = connect().sync();
        var earliest = connect().async().bzpopmin(0, "deadlines");
        awaitBlocked(redis);
        redis.lpush("jobs", "a", "b");
        var sha = redis.scriptLoad("return redis.call('ZADD', KEYS[2], ARGV[1] * 4096, redis.call('RPOP', KEYS[1]))");
        var keys = new String[] {"jobs", "deadlines"};

        redis.evalsha(sha, ScriptOutputType.INTEGER, keys, "1798174014915");
        redis.evalsha(sha, ScriptOutputType.INTEGER, keys, "1798174014916");

        assertThat(earliest.get().getValue()).isEqualTo(ScoredValue.just(1798174014915.0 * 4096, "a"));
        assertThat(redis.zpopmin("deadlines")).isEqualTo(ScoredValue.just(1798174014916.0 * 4096, "b"));
    }

    @Test
    void pipelinedTransactionsCapAList() throws Exception {
        var redis = connect().async();

        for (var event : numbers(0, 2000)) {
            redis.multi();
            redis.rpush("recent", event);
            redis.ltrim("recent", -100, -1);
            redis.exec();
        }

        assertThat(redis.lrange("recent", 0, -1).get()).isEqualTo(numbers(1900, 2000));
    }

    @Test
    void groupClaimsWhatADeadConsumerLeftPending() throws Exception {
        var redis = connect().sync();
        redis.xgroupCreate(StreamOffset.latest("events"), "group", XGroupCreateArgs.Builder.mkstream());
        var given = connect()
                .async()
                .xreadgroup(
                        Consumer.from("group", "dead"),
                        XReadArgs.Builder.block(0),
                        StreamOffset.lastConsumed("events"));
        awaitBlocked(redis);
        var id = redis.xadd("events", Map.of("order", "1"));
        assertThat(given.get()).extracting(StreamMessage::getId).containsExactly(id);
        var claim = XAutoClaimArgs.Builder.xautoclaim(Consumer.from("group", "heir"), Duration.ofMinutes(1), "0");
        assertThat(redis.xautoclaim("events", claim).getMessages()).isEmpty();

        broker.advance(Duration.ofMinutes(2));

        assertThat(redis.xautoclaim("events", claim).getMessages())
                .extracting(StreamMessage::getBody)
                .containsExactly(Map.of("order", "1"));
        assertThat(redis.xpending("events", "group").getConsumerMessageCount()).isEqualTo(Map.of("heir", 1L));
        assertThat(redis.xack("events", "group", id)).isOne();
    }

    @Test
    void subscriberHearsWhatIsPublished() throws Exception {
        var heard = new CompletableFuture<String>();
        var subscriber = lettuce.connectPubSub(uri("redis").build());
        subscriber.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String pattern, String channel, String message) {
                heard.complete(channel + " " + message);
            }
        });
        subscriber.sync().psubscribe("news.*");

        assertThat(connect().sync().publish("news.today", "hello")).isOne();

        assertThat(heard.get()).isEqualTo("news.today hello");
    }

    @Test
    void userLogsInOverTlsToADatabaseOfItsOwn(@TempDir Path folder) throws Exception {
        var authority = new CertificateBuilder()
                .subject("CN=test")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        var server = new CertificateBuilder()
                .subject("CN=broker")
                .addSanIpAddress("127.0.0.1")
                .addExtendedKeyUsageServerAuth()
                .buildIssuedBy(authority);
        broker.set("amqps-port", 0)
                .set("tls-cert", Files.writeString(folder.resolve("cert.pem"), server.getCertificatePEM()))
                .set("tls-key", Files.writeString(folder.resolve("key.pem"), server.getPrivateKeyPEM()));
        broker.http().user("app", "secret");
        var trusted = Files.writeString(folder.resolve("ca.pem"), authority.getCertificatePEM());
        lettuce.setOptions(ClientOptions.builder()
                .sslOptions(SslOptions.builder().trustManager(trusted.toFile()).build())
                .build());
        var secure = uri("rediss").withSsl(true).withDatabase(3);

        var redis = lettuce.connect(secure.withAuthentication("app", "secret").build())
                .sync();
        redis.hset("job", Map.of("state", "done"));

        assertThat(redis.hgetall("job")).isEqualTo(Map.of("state", "done"));
        assertThat(connect().sync().exists("job")).isZero();
        assertThatThrownBy(() -> lettuce.connect(
                        secure.withAuthentication("app", "wrong").build()))
                .hasStackTraceContaining("WRONGPASS");
    }

    private StatefulRedisConnection<String, String> connect() {
        return lettuce.connect(uri("redis").build());
    }

    private RedisURI.Builder uri(String listener) {
        var address = broker.address(listener);
        return RedisURI.Builder.redis(address.getHostString(), address.getPort());
    }

    private static void awaitBlocked(RedisCommands<String, String> observer) {
        eventually(() -> assertThat(observer.info()).contains("blocked_clients:1"));
    }
}
