package dev.braidmq.compat.jobs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RLock;
import org.redisson.api.RTopic;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.WorkerOptions;
import org.redisson.config.Config;

@Timeout(60)
class RedissonTest {
    private static RedissonClient redisson;

    static final class Answer implements Callable<Integer>, Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public Integer call() {
            return 42;
        }
    }

    @BeforeAll
    static void connect() {
        var config = new Config();
        config.useSingleServer()
                .setAddress("redis://127.0.0.1:" + System.getenv("REDIS_PORT"))
                .setConnectionMinimumIdleSize(2)
                .setTimeout(30_000);
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redisson.shutdown(0, 10, SECONDS);
    }

    @Test
    @SuppressWarnings("deprecation") // Its successor is only in the paid edition.
    void delayedQueueDeliversWhatIsDueAndKeepsTheRest() throws Exception {
        RBlockingQueue<String> queue = redisson.getBlockingQueue("delayed");
        var delayed = redisson.getDelayedQueue(queue);
        delayed.offer("later", 3600, SECONDS);
        delayed.offer("never", 3600, SECONDS);
        delayed.offer("soon", 200, MILLISECONDS);

        assertThat(queue.take()).isEqualTo("soon");
        assertThat(delayed.remove("never")).isTrue();
        assertThat(delayed.readAll()).containsExactly("later");
        delayed.destroy();
    }

    @Test
    void rateLimiterRefusesBeyondItsRateAndGivesPermitsBack() {
        var hourly = redisson.getRateLimiter("hourly");
        hourly.trySetRate(RateType.OVERALL, 3, Duration.ofHours(1));
        assertThat(hourly.tryAcquire(2)).isTrue();
        assertThat(hourly.tryAcquire(2)).isFalse();
        assertThat(hourly.availablePermits()).isEqualTo(1);

        var quick = redisson.getRateLimiter("quick");
        quick.trySetRate(RateType.OVERALL, 1, Duration.ofMillis(100));
        quick.acquire();
        assertThat(quick.tryAcquire(Duration.ofSeconds(30))).isTrue();
    }

    @Test
    void locksPassFromOneHolderToTheNext() throws Exception {
        RLock[] locks = {
            redisson.getLock("plain"),
            redisson.getFairLock("fair"),
            redisson.getReadWriteLock("both").writeLock()
        };
        for (RLock lock : locks) {
            lock.lockAsync(1).get();
            assertThat(lock.tryLockAsync(2).get()).isFalse();
            var next = lock.lockAsync(2);
            lock.unlockAsync(1).get();
            next.get();
            assertThat(lock.isHeldByThread(2)).isTrue();
            lock.unlockAsync(2).get();
        }
    }

    @Test
    void topicsOfEachKindReachTheirListeners() throws Exception {
        for (RTopic topic : new RTopic[] {redisson.getTopic("news"), redisson.getShardedTopic("shard")}) {
            var heard = new CompletableFuture<String>();
            topic.addListener(String.class, (channel, message) -> heard.complete(message));
            assertThat(topic.publish("hello")).isEqualTo(1);
            assertThat(heard.get()).isEqualTo("hello");
        }
        var reliable = redisson.getReliableTopic("reliable");
        var heard = new CompletableFuture<String>();
        reliable.addListener(String.class, (channel, message) -> heard.complete(message));
        reliable.publish("kept");
        assertThat(heard.get()).isEqualTo("kept");
        reliable.removeAllListeners();
    }

    @Test
    void executorRunsPlainAndScheduledTasks() throws Exception {
        var executor = redisson.getExecutorService("tasks");
        executor.registerWorkers(WorkerOptions.defaults().workers(1));

        assertThat(executor.submit(new Answer()).get()).isEqualTo(42);
        assertThat(executor.schedule(new Answer(), 100, MILLISECONDS).get()).isEqualTo(42);
        executor.shutdown();
    }

    @Test
    void batchesSkipTheirResults() {
        for (var mode : BatchOptions.ExecutionMode.values()) {
            var batch = redisson.createBatch(
                    BatchOptions.defaults().executionMode(mode).skipResult());
            var unused = batch.getAtomicLong("count-" + mode).addAndGetAsync(5);
            batch.execute();
            assertThat(redisson.getAtomicLong("count-" + mode).get()).isEqualTo(5);
        }
    }

    @Test
    void bloomFilterRemembers() {
        var filter = redisson.<String>getBloomFilter("seen");
        filter.tryInit(1_000_000, 0.001);
        assertThat(filter.add("one")).isTrue();
        assertThat(filter.contains("one")).isTrue();
        assertThat(filter.contains("two")).isFalse();
        assertThat(filter.count()).isEqualTo(1);
    }
}
