package dev.braidmq.redis.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static redis.clients.jedis.args.ListPosition.AFTER;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XAddParams;
import redis.clients.jedis.params.XReadGroupParams;

/** Lists and streams many times larger than the cache. After a restart, all that is read comes from the disk. */
class BacklogTest extends WithJedis {
    private static final int COUNT = 30_000;
    private static final int BATCH = 1000;

    @BeforeEach
    void shrinkCache() {
        broker.set("redis-max-memory", "1MiB");
    }

    @Test
    void longListIsEditedInItsMiddleAndDrainedInOrder() {
        List<String> expected = new ArrayList<>(items(0, COUNT));
        var jedis = pushAllAndRestart();

        assertThat(jedis.lindex("jobs", 12_345)).isEqualTo(item(12_345));
        assertThat(jedis.lpos("jobs", item(23_456))).isEqualTo(23_456);
        jedis.lset("jobs", 20_000, "replaced");
        expected.set(20_000, "replaced");
        jedis.linsert("jobs", AFTER, item(15_000), "inserted");
        expected.add(15_001, "inserted");
        assertThat(jedis.lrem("jobs", 0, item(7000))).isOne();
        expected.remove(7000);

        jedis = restart();
        for (int from = 0; from < COUNT; from += BATCH) {
            assertThat(jedis.lpop("jobs", BATCH)).isEqualTo(expected.subList(from, from + BATCH));
        }
        assertThat(jedis.exists("jobs")).isFalse();
    }

    @Test
    void scriptsAndTransactionsReadWhatIsOnDiskWithoutNamingIt() {
        var jedis = pushAllAndRestart();

        assertThat(jedis.eval("redis.call('INCR', 'runs') return redis.call('LRANGE', 'jobs', 9000, 9002)"))
                .isEqualTo(items(9000, 9003));
        var transaction = jedis.multi();
        transaction.incr("runs");
        transaction.lindex("jobs", 19_000);

        assertThat(transaction.exec()).containsExactly(2L, item(19_000));
    }

    @Test
    void longStreamIsSearchedByIdAndReadThroughByAGroup() {
        try (var pipeline = connect().pipelined()) {
            for (int id = 1; id <= COUNT; id++) {
                pipeline.xadd("events", XAddParams.xAddParams().id(id, 0), Map.of("n", item(id)));
            }
        }
        var jedis = restart();

        assertThat(jedis.xrevrange("events", "12346", "12345"))
                .extracting(entry -> entry.getFields().get("n"))
                .containsExactly(item(12_346), item(12_345));
        jedis.xgroupCreate("events", "group", new StreamEntryID(), false);
        var params = XReadGroupParams.xReadGroupParams().count(BATCH).noAck();
        var undelivered = Map.of("events", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY);
        for (int from = 1; from <= COUNT; from += BATCH) {
            assertThat(jedis.xreadGroupAsMap("group", "ann", params, undelivered)
                            .get("events"))
                    .extracting(entry -> entry.getFields().get("n"))
                    .isEqualTo(items(from, from + BATCH));
        }
    }

    @Test
    void scriptsFillAHashFarBeyondTheCacheAndDeleteIt() {
        var jedis = connect();
        var fill = "for i = 1, 100 do redis.call('HSET', 'finished', redis.call('INCR', 'id'), ARGV[1]) end";
        IntStream.range(0, 200).forEach(i -> jedis.eval(fill, 0, item(i)));

        var after = restart();

        assertThat(after.hlen("finished")).isEqualTo(20_000);
        assertThat(after.hget("finished", "12345")).isEqualTo(item(123));
        assertThat(after.eval("return redis.call('DEL', 'finished')")).isEqualTo(1L);
        assertThat(after.keys("*")).containsExactly("id");
    }

    private Jedis pushAllAndRestart() {
        var jedis = connect();
        for (int from = 0; from < COUNT; from += BATCH) {
            jedis.rpush("jobs", items(from, from + BATCH).toArray(String[]::new));
        }
        return restart();
    }

    private static String item(int number) {
        return number + " " + "x".repeat(300);
    }

    private static List<String> items(int from, int to) {
        return IntStream.range(from, to).mapToObj(BacklogTest::item).toList();
    }
}
