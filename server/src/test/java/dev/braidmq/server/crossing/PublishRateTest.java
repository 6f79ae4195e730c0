package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.braidmq.broker.fixture.Messages;
import dev.braidmq.rocketmq.grpc.GrpcSocket;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The broker's clock stands still, so the rate lets exactly its burst through and then holds the publisher. */
class PublishRateTest extends WithAllClients {
    private static final int SENT = 20;

    /** A quarter of a second's worth, and the one that finds the topic full. */
    private static final int BURST = 6;

    @AutoClose
    private AutoCloseable grpc = () -> {};

    @ParameterizedTest
    @ValueSource(strings = {"amqp", "nsq", "nsq-http", "rocketmq", "rocketmq-grpc", "link"})
    void aPublisherIsHeldBackAndRefusedNothing(String way) throws Exception {
        amqp().queue("t", STREAM);
        amqp().queue("free");
        broker.http().policy("^t$", Map.of("max-publish-rate", 20));
        var sender = senderOf(way);

        var sending = CompletableFuture.runAsync(() ->
                IntStream.range(0, SENT).forEach(i -> assertThatCode(sender).doesNotThrowAnyException()));

        eventually(() -> assertThat(amqp().count("t")).isEqualTo(BURST));
        amqp().fill("free", Messages.numbers(0, 100));
        assertThat(amqp().count("t")).isEqualTo(BURST);
        inTime(() -> assertThat(amqp().count("t")).isEqualTo(SENT));
        sending.get();
    }

    @Test
    void deadLettersAndRedrivesTakeNoTurnsFromPublishers() throws Exception {
        amqp().deadLettering("q", Map.of());
        amqp().fill("q", Messages.numbers(0, SENT));
        broker.http().policy("^(q|dead)$", Map.of("max-publish-rate", 20));
        for (int i = 0; i < SENT; i++) {
            amqp().reject(amqp().get("q"));
        }
        amqp().awaitCount("dead", SENT);
        post("/redrive/%2F", Map.of("address", "queue:dead"));

        amqp().fill("q", "a", "b");
        amqp().fill("dead", "a", "b");

        assertThat(amqp().count("q")).isEqualTo(SENT + 2);
        assertThat(amqp().count("dead")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"amqp", "nsq", "rocketmq", "link"})
    void settingTheClockNeitherFreesNorFreezesAPublisher(String way) throws Exception {
        amqp().queue("t", STREAM);
        broker.http().policy("^t$", Map.of("max-publish-rate", 20));
        var sender = senderOf(way);
        var sending = CompletableFuture.runAsync(() ->
                IntStream.range(0, SENT).forEach(i -> assertThatCode(sender).doesNotThrowAnyException()));
        eventually(() -> assertThat(amqp().count("t")).isEqualTo(BURST));

        broker.clock().step(Duration.ofHours(1));
        broker.advance(Duration.ofMillis(100));
        eventually(() -> assertThat(amqp().count("t")).isEqualTo(BURST + 2));

        broker.clock().step(Duration.ofHours(-2));
        inTime(() -> assertThat(amqp().count("t")).isEqualTo(SENT));
        sending.get();
    }

    private ThrowableAssert.ThrowingCallable senderOf(String way) throws Exception {
        link("list:in", "topic:t");
        var channel = broker.client().channel();
        var nsq = nsqPublisher();
        var url = URI.create("http://127.0.0.1:" + broker.address("nsq-http").getPort() + "/pub?topic=t")
                .toURL();
        return switch (way) {
            case "amqp" -> () -> channel.basicPublish("", "t", PERSISTENT, bytes("x"));
            case "nsq" -> () -> nsq.publish("t", bytes("x"));
            case "rocketmq" -> () -> send(List.of("x"));
            case "rocketmq-grpc" -> {
                var socket = new GrpcSocket(broker.address(way));
                grpc = socket;
                yield () -> socket.send(GrpcSocket.message(bytes("x")));
            }
            case "link" -> () -> redis().rpush("in", "x");
            default ->
                () -> {
                    var request = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
                    request.setRequestProperty("Connection", "close");
                    request.setDoOutput(true);
                    request.getOutputStream().write('x');
                    assertThat(request.getResponseCode()).isEqualTo(200);
                };
        };
    }
}
