package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XAddParams;
import redis.clients.jedis.params.XPendingParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.Tuple;

class RestartTest extends WithJedis {
    @Test
    void everyTypeComesBackInItsDatabase() {
        var large = noise(700_000);
        var jedis = connect();
        jedis.set("gone", "soon");
        jedis.flushDB();
        jedis.incrBy("counter", 41);
        jedis.set(new byte[] {0, -1}, large);
        jedis.rpush(bytes("list"), bytes("small"), large);
        jedis.hset(bytes("hash"), Map.of(bytes("small"), bytes("1"), bytes("large"), large));
        jedis.sadd("set", "a", "b");
        jedis.zadd("old name", Map.of("late", Double.POSITIVE_INFINITY, "early", 0.1));
        jedis.rename("old name", "zset");
        jedis.select(9);
        jedis.set("counter", "elsewhere");

        jedis = restart();

        assertThat(jedis.dbSize()).isEqualTo(6);
        assertThat(jedis.incr("counter")).isEqualTo(42);
        assertThat(jedis.get(new byte[] {0, -1})).isEqualTo(large);
        assertThat(jedis.lrange(bytes("list"), 0, -1)).containsExactly(bytes("small"), large);
        assertThat(jedis.hmget(bytes("hash"), bytes("small"), bytes("large"))).containsExactly(bytes("1"), large);
        assertThat(jedis.smembers("set")).containsExactlyInAnyOrder("a", "b");
        assertThat(jedis.zrangeWithScores("zset", 0, -1))
                .extracting(Tuple::getScore)
                .containsExactly(0.1, Double.POSITIVE_INFINITY);
        jedis.select(9);
        assertThat(jedis.get("counter")).isEqualTo("elsewhere");
    }

    @Test
    void streamRemembersItsLastIdAndWhatItsGroupOwes() {
        var jedis = connect();
        for (int id = 1; id <= 4; id++) {
            jedis.xadd("events", XAddParams.xAddParams().id(id, 0), Map.of("n", "" + id));
        }
        jedis.xdel("events", new StreamEntryID(4, 0));
        jedis.xgroupCreate("events", "group", new StreamEntryID(), false);
        var undelivered = Map.of("events", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY);
        jedis.xreadGroupAsMap(
                "group", "ann", XReadGroupParams.xReadGroupParams().count(2), undelivered);
        jedis.xack("events", "group", new StreamEntryID(1, 0));

        var after = restart();

        assertThat(after.xpending("events", "group", XPendingParams.xPendingParams("-", "+", 10)))
                .extracting(pending -> pending.getID() + " " + pending.getConsumerName())
                .containsExactly("2-0 ann");
        assertThat(after.xreadGroupAsMap("group", "bob", XReadGroupParams.xReadGroupParams(), undelivered)
                        .get("events"))
                .extracting(entry -> entry.getFields().get("n"))
                .containsExactly("3");
        assertThatThrownBy(() -> after.xadd("events", XAddParams.xAddParams().id(4, 0), Map.of("n", "again")))
                .hasMessageContaining("equal or smaller");
    }

    @Test
    void expiryIsAbsoluteAndGoesOnWhileTheBrokerIsDown() {
        var jedis = connect();
        jedis.set("brief", "v", SetParams.setParams().ex(60));
        jedis.rpush("months", "v");
        jedis.expire("months", Duration.ofDays(100).toSeconds());
        jedis.close();
        broker.stop();

        broker.advance(Duration.ofDays(40));

        jedis = connect();
        assertThat(jedis.keys("*")).containsExactly("months");
        assertThat(jedis.ttl("months")).isEqualTo(Duration.ofDays(60).toSeconds());
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void settingTheClockMovesOnlyTheExpiriesFromBeforeIt(int hours) {
        var jedis = connect();
        jedis.set("before", "v", SetParams.setParams().ex(7200));

        broker.clock().step(Duration.ofHours(hours));
        jedis.set("after", "v", SetParams.setParams().ex(60));
        broker.advance(Duration.ofSeconds(59));
        assertThat(jedis.ttl("after")).isOne();

        broker.advance(Duration.ofSeconds(2));
        assertThat(jedis.keys("*")).containsExactly("before");
        assertThat(jedis.ttl("before")).isEqualTo(7200 - 61 - 3600L * hours);
    }
}
