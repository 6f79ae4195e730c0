package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XClaimParams;
import redis.clients.jedis.params.XPendingParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.Tuple;

/** Redis's keys of each type, made with each kind of edit. */
record StoredKeys(TestBroker broker) implements Contents {
    /** A chunk and then some. */
    private static final int ITEMS = 520;

    /** Too large to be kept in memory. */
    private static final String LARGE = "0123456789".repeat(60);

    static Jedis connect(InetSocketAddress address) {
        return new Jedis(address.getHostString(), address.getPort(), PATIENCE_MILLIS);
    }

    @Override
    public void write(Stage stage) {
        try (var redis = connect(broker.address("redis"))) {
            redis.set(stage.of("string"), "杭州");
            redis.set(stage.of("large"), LARGE);
            redis.set(stage.of("expiring"), "soon", new SetParams().ex(3600));
            redis.hset(stage.of("hash"), Map.of("small", "1", "large", LARGE, "gone", "2"));
            redis.hdel(stage.of("hash"), "gone");
            redis.sadd(stage.of("set"), "a", "b", "gone");
            redis.srem(stage.of("set"), "gone");
            redis.zadd(stage.of("scores"), Map.of("low", -1.5, "high", 1e100));

            redis.rpush(stage.of("list"), "popped", LARGE);
            redis.rpush(stage.of("list"), numbers(0, ITEMS).toArray(String[]::new));
            redis.lpop(stage.of("list"));
            redis.lpush(stage.of("list"), "first");
            writeStream(redis, stage.of("stream"));

            redis.set(stage.of("gone"), "deleted");
            redis.del(stage.of("gone"));
            redis.set(stage.of("unnamed"), "moved");
            redis.rename(stage.of("unnamed"), stage.of("moved"));
            redis.move(stage.of("moved"), 3);
            redis.select(4);
            redis.set(stage.of("flushed"), "flushed");
            redis.flushDB();
        }
    }

    @Override
    public void check(Stage stage) {
        try (var redis = connect(broker.address("redis"))) {
            assertThat(redis.get(stage.of("string"))).isEqualTo("杭州");
            assertThat(redis.get(stage.of("large"))).isEqualTo(LARGE);
            assertThat(redis.get(stage.of("expiring"))).isEqualTo("soon");
            assertThat(redis.pexpireTime(stage.of("expiring")))
                    .isEqualTo(stage.time().plusSeconds(3600).toEpochMilli());
            assertThat(redis.hgetAll(stage.of("hash"))).isEqualTo(Map.of("small", "1", "large", LARGE));
            assertThat(redis.smembers(stage.of("set"))).containsExactlyInAnyOrder("a", "b");
            assertThat(redis.zrangeWithScores(stage.of("scores"), 0, -1))
                    .containsExactly(new Tuple("low", -1.5), new Tuple("high", 1e100));

            var items = new ArrayList<>(List.of("first", LARGE));
            items.addAll(numbers(0, ITEMS));
            assertThat(redis.lrange(stage.of("list"), 0, -1)).isEqualTo(items);
            checkStream(redis, stage);

            assertThat(redis.exists(stage.of("gone"), stage.of("unnamed"), stage.of("moved")))
                    .isZero();
            redis.select(3);
            assertThat(redis.get(stage.of("moved"))).isEqualTo("moved");
            redis.select(4);
            assertThat(redis.dbSize()).isZero();
        }
    }

    @Override
    public void checkWhenDue(Stage stage) {
        try (var redis = connect(broker.address("redis"))) {
            assertThat(redis.get(stage.of("expiring"))).isNull();
        }
    }

    private static void writeStream(Jedis redis, String key) {
        try (var pipeline = redis.pipelined()) {
            for (int i = 1; i <= ITEMS; i++) {
                pipeline.xadd(key, new StreamEntryID(i, 1), Map.of("n", "" + i));
            }
        }
        redis.xdel(key, new StreamEntryID(ITEMS, 1));
        redis.xgroupCreate(key, "workers", new StreamEntryID(), false);
        readGroup(redis, key, "ann", 3);
        redis.xack(key, "workers", new StreamEntryID(2, 1));
        redis.xclaim(key, "workers", "bob", 0, new XClaimParams(), new StreamEntryID(3, 1));
        redis.xgroupCreateConsumer(key, "workers", "gone");
        redis.xgroupDelConsumer(key, "workers", "gone");
        redis.xgroupCreate(key, "gone", new StreamEntryID(), false);
        redis.xgroupDestroy(key, "gone");
    }

    private static void checkStream(Jedis redis, Stage stage) {
        var key = stage.of("stream");
        long idleMillis = Duration.between(stage.time(), Stage.CHECK_TIME).toMillis();
        assertThat(redis.xrange(key, "-", "+"))
                .map(entry -> entry.getID() + " " + entry.getFields())
                .isEqualTo(numbers(1, ITEMS).stream()
                        .map(n -> n + "-1 {n=" + n + "}")
                        .toList());
        assertThat(redis.xinfoStream(key).getLastGeneratedId()).isEqualTo(new StreamEntryID(ITEMS, 1));
        assertThat(redis.xinfoGroups(key))
                .map(group -> group.getName() + " " + group.getConsumers())
                .containsExactly("workers 2");
        assertThat(redis.xpending(key, "workers", new XPendingParams("-", "+", 10)))
                .allMatch(entry -> entry.getIdleTime() == idleMillis)
                .map(entry -> entry.getID() + " " + entry.getConsumerName() + " " + entry.getDeliveredTimes())
                .containsExactly("1-1 ann 1", "3-1 bob 2");
        assertThat(readGroup(redis, key, "ann", 1)).containsExactly("4-1");
    }

    private static List<String> readGroup(Jedis redis, String key, String consumer, int count) {
        var news = Map.of(key, StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY);
        return redis
                .xreadGroup("workers", consumer, new XReadGroupParams().count(count), news)
                .get(0)
                .getValue()
                .stream()
                .map(entry -> entry.getID().toString())
                .toList();
    }
}
