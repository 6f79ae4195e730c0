package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sproutsocial.nsq.Subscriber;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.engine.value.Text;
import dev.braidmq.rocketmq.scenarios.WithRocketMq;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import redis.clients.jedis.Jedis;

/** A base for tests that need a real client of every protocol, and the HTTP API. */
abstract class WithAllClients extends WithRocketMq {
    static final String OWN = "/api/braid/v1";
    static final Map<String, Object> STREAM = Map.of("x-queue-type", "stream");

    private com.sproutsocial.nsq.Client nsq;
    private Jedis jedis;
    private Client amqp;

    WithAllClients() {
        super(Server.PROTOCOLS);
    }

    @AfterEach
    final void hangUpOthers() {
        if (nsq != null) {
            nsq.stop(1);
        }
        if (jedis != null) {
            jedis.close();
        }
        nsq = null;
        jedis = null;
        amqp = null;
    }

    final void restartAll() throws IOException {
        hangUpOthers();
        restart();
    }

    final Client amqp() throws Exception {
        amqp = amqp != null ? amqp : broker.client();
        return amqp;
    }

    final Jedis redis() {
        var address = broker.address("redis");
        jedis = jedis != null ? jedis : new Jedis(address.getHostString(), address.getPort(), Waiting.PATIENCE_MILLIS);
        return jedis;
    }

    final com.sproutsocial.nsq.Publisher nsqPublisher() {
        return new com.sproutsocial.nsq.Publisher(
                nsq(), "127.0.0.1:" + broker.address("nsq").getPort(), null);
    }

    /** Subscribes to a channel of "t", which must exist. The list fills with what comes, which is finished. */
    final List<byte[]> nsqSubscriber(String channel) {
        var bodies = new CopyOnWriteArrayList<byte[]>();
        var subscriber = new Subscriber(
                nsq(), 60, 1, "127.0.0.1:" + broker.address("nsq-lookup").getPort());
        subscriber.setMaxFlushDelayMillis(10);
        subscriber.subscribe("t", channel, 100, message -> {
            bodies.add(message.getData());
            message.finish();
        });
        return bodies;
    }

    final String nsqAnswerTo(String command) throws IOException {
        try (var socket = new Socket(
                broker.address("nsq").getAddress(), broker.address("nsq").getPort())) {
            socket.getOutputStream().write(("  V2" + command).getBytes(UTF_8));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    final JsonNode post(String path, Map<String, ?> body) throws IOException {
        return broker.http().post(OWN + path, body);
    }

    /** Returns the status and the reason of a request that is to be refused. */
    final String refusal(String path, Map<String, ?> body) throws IOException {
        var response = broker.http().send("POST", OWN + path, body);
        return response.statusCode() + " " + response.body();
    }

    final long link(String source, String destination) throws IOException {
        return link(source, destination, "");
    }

    final long link(String source, String destination, String key) throws IOException {
        return post("/links/%2F", Map.of("source", source, "destination", destination, "key", key))
                .path("id")
                .asLong();
    }

    final long loggedBytes() throws IOException {
        var name = "braid_log_written_bytes_total ";
        var lines = broker.http().send("GET", "/metrics", null).body().lines();
        var line = lines.filter(one -> one.startsWith(name)).findAny().orElseThrow();
        return Long.parseLong(line.substring(name.length()));
    }

    /** Waits as the broker's clock goes on, since a stalled link or a held publisher looks again only after a time. */
    final void inTime(ThrowingRunnable assertion) {
        eventually(() -> {
            broker.advance(Duration.ofMillis(100));
            assertion.run();
        });
    }

    static List<String> await(List<byte[]> bodies, int count) {
        eventually(() -> assertThat(bodies).hasSizeGreaterThanOrEqualTo(count));
        return bodies.stream().map(Text::decode).toList();
    }

    /** The client's own pool has six threads, which would reorder what the broker sent in order. */
    private com.sproutsocial.nsq.Client nsq() {
        if (nsq == null) {
            nsq = new com.sproutsocial.nsq.Client();
            nsq.setExecutor(Executors.newSingleThreadExecutor());
        }
        return nsq;
    }
}
