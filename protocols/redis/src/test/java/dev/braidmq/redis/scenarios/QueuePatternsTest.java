package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static redis.clients.jedis.args.ListDirection.LEFT;
import static redis.clients.jedis.args.ListDirection.RIGHT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

/** The ways in which people build queues on Redis by hand, through Jedis. */
class QueuePatternsTest extends WithJedis {
    private static final String TAKE = """
            local job = redis.call('RPOP', KEYS[1])
            if job then redis.call('ZADD', KEYS[2], redis.call('TIME')[1] + ARGV[1], job) end
            return job""";
    private static final String REQUEUE_OVERDUE = """
            local overdue = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', redis.call('TIME')[1])
            for _, job in ipairs(overdue) do
              redis.call('ZREM', KEYS[2], job)
              redis.call('RPUSH', KEYS[1], job)
            end
            return #overdue""";
    private static final List<String> QUEUE_AND_DEADLINES = List.of("jobs", "deadlines");

    @Test
    void workersWithProcessingListsDoEachJobOnce() throws Exception {
        var producer = connect();
        List<Future<List<String>>> workers = new ArrayList<>();
        for (var name : List.of("a", "b", "c")) {
            var worker = connect();
            workers.add(threads.submit(() -> workUntilStopped(worker, "processing:" + name)));
        }
        awaitBlocked(producer, 3);

        numbers(0, 150).forEach(job -> producer.lpush("jobs", job));
        producer.lpush("jobs", "stop", "stop", "stop");

        List<String> done = new ArrayList<>();
        for (var worker : workers) {
            assertThat(worker.get()).isNotEmpty();
            done.addAll(worker.get());
        }
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 150));
        assertThat(producer.dbSize()).isZero();
    }

    @Test
    void jobOfADeadWorkerWaitsInItsProcessingListAcrossARestart() {
        connect().lpush("jobs", "first", "second");
        assertThat(connect().blmove("jobs", "processing:dead", RIGHT, LEFT, 0)).isEqualTo("first");

        var reaper = restart();

        assertThat(reaper.lmove("processing:dead", "jobs", LEFT, RIGHT)).isEqualTo("first");
        reaper.lpush("jobs", "stop");
        assertThat(workUntilStopped(reaper, "processing:new")).containsExactly("first", "second");
    }

    @Test
    void jobThatMissesItsDeadlineIsQueuedAgain() {
        var jedis = connect();
        jedis.lpush("jobs", "finished", "abandoned", "slow");
        for (var seconds : List.of("30", "30", "600")) {
            jedis.eval(TAKE, QUEUE_AND_DEADLINES, List.of(seconds));
        }
        assertThat(jedis.zrem("deadlines", "finished")).isOne();
        assertThat(jedis.eval(REQUEUE_OVERDUE, QUEUE_AND_DEADLINES, List.of())).isEqualTo(0L);

        jedis = restart();
        broker.advance(Duration.ofSeconds(31));

        assertThat(jedis.eval(REQUEUE_OVERDUE, QUEUE_AND_DEADLINES, List.of())).isEqualTo(1L);
        assertThat(jedis.lrange("jobs", 0, -1)).containsExactly("abandoned");
        assertThat(jedis.zrange("deadlines", 0, -1)).containsExactly("slow");
    }

    @Test
    void watchLetsOnlyOneOfTwoWorkersTakeADueJob() {
        var first = connect();
        var second = connect();
        first.zadd("due", 1, "job");
        first.watch("due");
        second.watch("due");

        assertThat(takeDueJob(first)).containsExactly(1L, 1L);
        assertThat(takeDueJob(second)).isNull();

        assertThat(first.lrange("jobs", 0, -1)).containsExactly("job");
    }

    @Test
    void listThatIsCappedWithTrimKeepsItsNewestItems() {
        var address = broker.address("redis");
        try (var pooled = RedisClient.create(address.getHostString(), address.getPort());
                var pipeline = pooled.pipelined()) {
            for (var event : numbers(0, 20_000)) {
                pipeline.rpush("recent", event);
                pipeline.ltrim("recent", -1500, -1);
            }
        }

        assertThat(restart().lrange("recent", 0, -1)).isEqualTo(numbers(18_500, 20_000));
    }

    private static List<String> workUntilStopped(Jedis worker, String processing) {
        List<String> done = new ArrayList<>();
        while (true) {
            var job = worker.blmove("jobs", processing, RIGHT, LEFT, 0);
            assertThat(worker.lrem(processing, 1, job)).isOne();
            if (job.equals("stop")) {
                return done;
            }
            done.add(job);
        }
    }

    private static List<Object> takeDueJob(Jedis worker) {
        var transaction = worker.multi();
        transaction.zrem("due", "job");
        transaction.lpush("jobs", "job");
        return transaction.exec();
    }
}
