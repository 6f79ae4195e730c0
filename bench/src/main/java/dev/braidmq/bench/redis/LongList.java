package dev.braidmq.bench.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.Bodies;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** One long list of numbered items, through its life: filled, recovered after a kill -9, and drained from cold. */
record LongList(Folder folder, long count, Report report) {
    private static final String KEY = "backlog";
    private static final int PIPELINED_PUSHES = 1000;
    private static final int POPPED_AT_ONCE = 100;
    private static final int PATIENCE_MILLIS = 60_000;

    void measure() throws IOException, InterruptedException {
        System.out.printf(Locale.ROOT, "%nA list of %,d items%n", count);
        try (BrokerProcess broker = start();
                Jedis jedis = connect(broker)) {
            fill(jedis);
            report.peakRss("while filling", broker.peakRssBytes());
        }
        long start = System.nanoTime();
        try (BrokerProcess broker = start();
                Jedis jedis = connect(broker)) {
            jedis.lindex(KEY, 0);
            report.atMost("first item after a kill -9", secondsSince(start), 5, "s");
            report.exactly("items recovered", jedis.llen(KEY), count);
            report.note("data folder when full", folder.dataBytes() / 1e6, "MB");
            folder.evictFromPageCache();
            drain(jedis);
            report.peakRss("while draining", broker.peakRssBytes());
        }
    }

    private void fill(Jedis jedis) {
        Bodies bodies = new Bodies();
        byte[] key = KEY.getBytes(UTF_8);
        double[] rates = new double[10];
        for (int tenth = 0; tenth < rates.length; tenth++) {
            long from = count * tenth / 10;
            long to = count * (tenth + 1) / 10;
            long start = System.nanoTime();
            for (long number = from; number < to; ) {
                List<Response<Long>> lengths = new ArrayList<>();
                try (Pipeline pipeline = jedis.pipelined()) {
                    while (number < to && lengths.size() < PIPELINED_PUSHES) {
                        lengths.add(pipeline.rpush(key, bodies.numbered(number++)));
                    }
                }
                // An error is thrown only to one who asks.
                lengths.forEach(Response::get);
            }
            rates[tenth] = (to - from) / secondsSince(start);
            report.note("pushed, tenth " + (tenth + 1), rates[tenth], "items/s");
        }
        report.atMost("last tenth slower than the first by", 100 * (1 - rates[9] / rates[0]), 20, "%");
    }

    private void drain(Jedis jedis) {
        Bodies bodies = new Bodies();
        byte[] key = KEY.getBytes(UTF_8);
        long number = 0;
        long intact = 0;
        long start = System.nanoTime();
        for (List<byte[]> items; (items = jedis.lpop(key, POPPED_AT_ONCE)) != null; ) {
            for (byte[] item : items) {
                intact += Arrays.equals(item, bodies.numbered(number++)) ? 1 : 0;
            }
        }
        report.note("drained from cold", number / secondsSince(start), "items/s");
        report.exactly("items intact and in order", intact, count);
    }

    private BrokerProcess start() throws IOException, InterruptedException {
        return BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
    }

    private static Jedis connect(BrokerProcess broker) {
        return new Jedis("127.0.0.1", broker.address("redis").getPort(), PATIENCE_MILLIS);
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
