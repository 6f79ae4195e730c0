package dev.braidmq.redis.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Clients of Redis Sentinel, on a single node. The suite compat/jobs has them follow a failover. */
class SentinelTest extends WithRedis {
    SentinelTest() {
        broker.set("redis-sentinel-port", 0).set("redis-sentinel-masters", "jobs,cache");
    }

    @Test
    void clientsFindASecuredBrokerUnderAnyNameWithOrWithoutASentinelPassword() throws Exception {
        broker.http().vhost("shop");
        broker.http().importUser("app", "secret", "");
        broker.http().permit("app", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/vhosts/%2F");
        int port = broker.address("redis-sentinel").getPort();
        var without = RedisURI.Builder.sentinel("127.0.0.1", port, "whatever")
                .withAuthentication("app", "secret")
                .build();
        var with = RedisURI.Builder.sentinel("127.0.0.1", port, "other", "an old password")
                .withAuthentication("app", "secret")
                .build();

        var lettuce = RedisClient.create();
        try (var jedis = new Jedis("127.0.0.1", port, 60_000)) {
            lettuce.connect(without).sync().set("k", "v");
            try (var following = MasterReplica.connect(lettuce, StringCodec.UTF8, with)) {
                assertThat(following.sync().get("k")).isEqualTo("v");
            }
            assertThat(jedis.sentinelMasters())
                    .map(master -> master.get("name"))
                    .containsExactly("jobs", "cache");
            assertThat(jedis.sentinelReplicas("jobs")).isEmpty();
        } finally {
            lettuce.shutdown(Duration.ZERO, Duration.ofSeconds(5));
        }
        assertThat(connect().ask("SENTINEL masters")).startsWith("-NOAUTH");
    }

    @Test
    void redisPortAnswersTooAndNamesTheAdvertisedHost() throws Exception {
        broker.set("advertise", "mq.example");
        restart();

        connect()
                .expect(
                        "SENTINEL get-master-addr-by-name any",
                        "[mq.example " + broker.address("redis").getPort() + "]")
                .expect("SENTINEL sentinels any", "[]")
                .expect("ROLE", "[master :0 []]");
    }

    @Test
    void sentinelPortReachesNoDataAndBoundsItsClients() throws Exception {
        broker.set("max-connections", 4);
        restart();
        var channels = IntStream.range(0, 65).mapToObj(number -> " c" + number).collect(Collectors.joining());

        try (var first = sentinel();
                var second = sentinel()) {
            assertThat(first.ok("AUTH guest guest").ask("GET k")).startsWith("-ERR unknown command 'get'");
            assertThat(first.ask("SENTINEL")).startsWith("-ERR wrong number");
            assertThat(first.ask("SENTINEL master")).startsWith("-ERR wrong number");
            assertThat(first.ask("SUBSCRIBE" + channels)).contains("may have 64 subscriptions");
            assertThat(first.ask("PING", "x".repeat(broker.settings().maxLoginBytes() + 1)))
                    .startsWith("-ERR");
            first.expect("ROLE", "[sentinel [jobs cache]]");
            second.expect("SUBSCRIBE +switch-master", "[subscribe +switch-master :1]")
                    .expect("PING", "[pong ]")
                    .expect("UNSUBSCRIBE", "[unsubscribe +switch-master :0]");

            try (var third = sentinel()) {
                assertThat(third.rest()).startsWith("-ERR max number of clients");
            }
            connect().expect("PING", "+PONG");
        }
    }

    private RespSocket sentinel() throws IOException {
        var socket = new Socket();
        socket.connect(broker.address("redis-sentinel"));
        return new RespSocket(socket);
    }
}
