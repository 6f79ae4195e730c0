package dev.braidmq.redis.scenarios;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.XAddParams;

/** Strings and streams that are too large for the comparison with Redis in compat/. */
class LargeValueTest extends WithJedis {
    private static final byte[] KEY = "bits".getBytes(US_ASCII);

    @Test
    void changeToALargeStringLogsLittleOfItAndKeepsTheRest() {
        var random = new Random(1);
        var expected = new byte[2 << 20];
        random.nextBytes(expected);
        var redis = connect();
        redis.set(KEY, expected);
        redis.expire(KEY, 3600);
        redis.setbit(KEY, 0, expected[0] >= 0);

        long before = logEnd();
        redis.setbit(KEY, 0, expected[0] < 0);
        assertThat(logEnd() - before).isBetween(1L, 16L << 10);

        var pipeline = redis.pipelined();
        for (int i = 0; i < 60; i++) {
            var patch = new byte[1 + random.nextInt(i % 4 == 0 ? 300_000 : 20)];
            random.nextBytes(patch);
            int offset = i % 10 == 0 ? expected.length + random.nextInt(3) : random.nextInt(expected.length);
            pipeline.setrange(KEY, offset, patch);
            expected = Arrays.copyOf(expected, Math.max(expected.length, offset + patch.length));
            System.arraycopy(patch, 0, expected, offset, patch.length);
        }
        pipeline.close();
        redis = restart();

        assertThat(redis.getrange(KEY, 131_000, 400_000)).isEqualTo(Arrays.copyOfRange(expected, 131_000, 400_001));
        assertThat(Arrays.mismatch(redis.get(KEY), expected)).isEqualTo(-1);
        assertThat(redis.ttl(KEY)).isPositive();
    }

    /** Redis keeps 4 KiB of entries in a node, and an approximate trim leaves less than one node too much. */
    @Test
    void approximateTrimLeavesLessThanFourKibibytesTooMuch() {
        var redis = connect();
        var options = XAddParams.xAddParams().maxLen(300).approximateTrimming();
        Map.of(10, 99, 1000, 3, 5000, 0).forEach((entryBytes, maxExcess) -> {
            var pipeline = redis.pipelined();
            for (int i = 0; i < 699; i++) {
                pipeline.xadd("stream" + entryBytes, options, Map.of("f", "x".repeat(entryBytes)));
            }
            pipeline.close();
            assertThat(redis.xlen("stream" + entryBytes)).isBetween(300L, 300L + maxExcess);
        });
        assertThat(redis.xlen("stream10")).isEqualTo(399);
    }

    private long logEnd() {
        var inside = broker.running().inside();
        return CompletableFuture.supplyAsync(() -> inside.engine().logEnd().address(), inside.loop())
                .join();
    }
}
