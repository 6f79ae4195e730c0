package dev.braidmq.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.args.ListDirection.LEFT;
import static redis.clients.jedis.args.ListDirection.RIGHT;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.SetParams;

/** Jedis, as a reliable queue: a worker moves items to a list of its own, and removes them there when it is done. */
final class Redis implements Protocol {
    private static final byte[] LIST = "soak-redis".getBytes(UTF_8);
    private static final int BATCH_ITEMS = 200;
    private static final double BLOCK_SECONDS = 0.5;
    private static final int TIMEOUT_MILLIS = 60_000;
    private static final int VISIT_KEY_SECONDS = 5;

    private final int port;

    Redis(BrokerProcess broker) {
        port = broker.address("redis").getPort();
    }

    @Override
    public String name() {
        return "Redis";
    }

    @Override
    public Sender sender(LongConsumer acknowledged) {
        Jedis jedis = connect();
        return (bodies, dueNanos) -> {
            List<Response<Long>> replies;
            try (Pipeline pipeline = jedis.pipelined()) {
                replies =
                        bodies.stream().map(body -> pipeline.lpush(LIST, body)).toList();
            }
            long tookNanos = System.nanoTime() - dueNanos;
            for (Response<Long> reply : replies) {
                if (reply.get() > 0) {
                    acknowledged.accept(tookNanos);
                }
            }
        };
    }

    @Override
    public void consume(String consumerName, Consumer<byte[]> handler) throws IOException {
        byte[] processing = processingList(consumerName);
        try (Jedis jedis = connect()) {
            while (true) {
                List<byte[]> items = take(jedis, processing, BATCH_ITEMS);
                items.forEach(handler);
                remove(jedis, processing, items);
            }
        }
    }

    /** Redis gives nothing back by itself, so another client then does what an application's reaper would. */
    @Override
    public void takeAndDie(Consumer<byte[]> handler) throws InterruptedException {
        byte[] processing = processingList("dying");
        // Jedis closes every socket with a reset.
        try (Jedis jedis = connect()) {
            take(jedis, processing, DYING_MESSAGES).forEach(handler);
            TimeUnit.MILLISECONDS.sleep(DYING_MILLIS);
        }
        try (Jedis reaper = connect()) {
            for (long left = reaper.llen(processing); left > 0; left--) {
                reaper.lmove(processing, LIST, LEFT, RIGHT);
            }
        }
    }

    @Override
    public void visit(long number) {
        try (Jedis jedis = connect()) {
            jedis.set("visit-" + number, "here", SetParams.setParams().ex(VISIT_KEY_SECONDS));
        }
    }

    private Jedis connect() {
        return new Jedis("127.0.0.1", port, TIMEOUT_MILLIS);
    }

    private static byte[] processingList(String consumerName) {
        return ("soak-redis-" + consumerName).getBytes(UTF_8);
    }

    /** Waits for one item, and takes those behind it too. */
    private static List<byte[]> take(Jedis jedis, byte[] processing, int maxItems) {
        List<Response<byte[]>> replies = new ArrayList<>();
        Response<Long> waiting;
        try (Pipeline pipeline = jedis.pipelined()) {
            replies.add(pipeline.blmove(LIST, processing, RIGHT, LEFT, BLOCK_SECONDS));
            waiting = pipeline.llen(LIST);
        }
        try (Pipeline pipeline = jedis.pipelined()) {
            for (long more = Math.min(waiting.get(), maxItems - 1); more > 0; more--) {
                replies.add(pipeline.lmove(LIST, processing, RIGHT, LEFT));
            }
        }
        return replies.stream().map(Response::get).filter(Objects::nonNull).toList();
    }

    private static void remove(Jedis jedis, byte[] processing, List<byte[]> items) throws IOException {
        List<Response<Long>> replies;
        try (Pipeline pipeline = jedis.pipelined()) {
            replies = items.stream()
                    .map(item -> pipeline.lrem(processing, -1, item))
                    .toList();
        }
        if (replies.stream().anyMatch(removed -> removed.get() != 1)) {
            throw new IOException("an item was missing from " + new String(processing, UTF_8));
        }
    }
}
