package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** A base for tests that reach a new broker through Jedis. */
abstract class WithJedis {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithRedis.PROTOCOLS);

    final ExecutorService threads = Executors.newCachedThreadPool();

    private final List<Jedis> connections = new ArrayList<>();

    @AfterEach
    final void hangUp() {
        threads.shutdownNow();
        connections.forEach(Jedis::close);
    }

    final Jedis connect() {
        var address = broker.address("redis");
        var jedis = new Jedis(address.getHostString(), address.getPort(), PATIENCE_MILLIS);
        connections.add(jedis);
        return jedis;
    }

    /** Hangs up first, since a broker that stops waits a while for its clients to. */
    final Jedis restart() {
        connections.forEach(Jedis::close);
        broker.restart();
        return connect();
    }

    static long info(Jedis jedis, String field) {
        return Long.parseLong(jedis.info()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .findFirst()
                .orElseThrow()
                .substring(field.length() + 1));
    }

    static void awaitBlocked(Jedis observer, int count) {
        eventually(() -> assertThat(info(observer, "blocked_clients")).isEqualTo(count));
    }
}
