package dev.braidmq.server.lifecycle;

import static dev.braidmq.broker.fixture.HangingUp.exchange;
import static dev.braidmq.broker.fixture.HangingUp.httpPublish;
import static dev.braidmq.broker.fixture.HangingUp.rest;
import static dev.braidmq.broker.fixture.HangingUp.send;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static dev.braidmq.broker.fixture.RawClient.payload;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.braidmq.broker.fixture.HangingUp;
import dev.braidmq.server.fixture.WithServer;
import io.netty.pkitesting.CertificateBuilder;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that close their side of the socket, or all of it, before they have read their replies. */
class HalfCloseTest extends WithServer {
    private static final String NSQ_OK = "\0\0\0\6\0\0\0\0OK";
    private static final String HTTP_OK = "HTTP/1.1 200 OK";

    /** What a rate of 20 lets through while the clock stands still. */
    private static final int BURST = 6;

    @Test
    void redisAnswersAfterALoginAReadFromTheDiskAndOutputThatHadToWait() throws Exception {
        var item = "x".repeat(200_000);
        var push = "*3\r\n$5\r\nRPUSH\r\n$1\r\nl\r\n$200000\r\n" + item + "\r\n";
        assertThat(redis(push.repeat(60))).endsWith(":60\r\n");
        restart();

        var replies = redis("AUTH guest guest\r\n" + "LPOP l\r\n".repeat(59) + "BLPOP l 0\r\n");

        var popped = "$200000\r\n" + item + "\r\n";
        assertThat(replies.equals("+OK\r\n" + popped.repeat(59) + "*2\r\n$1\r\nl\r\n" + popped))
                .isTrue();
    }

    @Test
    void aPopThatHasToWaitEndsTheConnectionAndTakesNothing() throws Exception {
        assertThat(redis("SET k v\r\nBLPOP l 0\r\n")).isEqualTo("+OK\r\n");

        assertThat(redis("RPUSH l a\r\nLLEN l\r\n")).isEqualTo(":1\r\n:1\r\n");
    }

    @Test
    void amqpAnswersAWholeSessionThatWasSentBeforeItsLoginEnded() throws Exception {
        client.queue("q");
        client.fill("q", "the first message");
        restart();

        var replies = exchange(
                broker.address("amqp"),
                amqpLogin()
                        + method(
                                1,
                                new AMQP.Basic.Get.Builder().queue("q").noAck().build())
                        + method(1, new AMQP.Confirm.Select.Builder().build())
                        + amqpPublish("q", "second"));

        assertThat(replies)
                .contains("the first message")
                .endsWith(method(1, new AMQP.Basic.Ack.Builder().deliveryTag(1).build()));
        assertThat(client.drain("q")).containsExactly("second");
    }

    @Test
    void everyHttpPortAnswersPipelinedRequests() throws Exception {
        var api = "GET /api/queues HTTP/1.1\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\n\r\n";

        assertThat(count(exchange(broker.address("http"), api.repeat(3)), HTTP_OK))
                .isEqualTo(3);
        assertThat(count(exchange(broker.address("nsq-http"), httpPublish("m").repeat(300)), HTTP_OK))
                .isEqualTo(300);
        assertThat(exchange(broker.address("nsq-lookup"), "GET /topics HTTP/1.1\r\n\r\nGET /half"))
                .startsWith(HTTP_OK)
                .contains("\"t\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"amqp", "nsq", "nsq-http"})
    void aPublisherThatARateHoldsBackIsAnsweredInTheEnd(String listener) throws Exception {
        limitRate();

        var socket = send(connect(listener), publishes(listener, 20, "m"));

        awaitAll(20);
        var replies = rest(socket);
        switch (listener) {
            case "amqp" -> assertThat(replies).endsWith(method(1, new AMQImpl.Basic.QosOk()));
            case "nsq" -> assertThat(replies).isEqualTo(NSQ_OK.repeat(20));
            default -> assertThat(count(replies, HTTP_OK)).isEqualTo(20);
        }
    }

    /** The replies that it leaves unread make its close a reset. All that it sends fits the broker's socket. */
    @ParameterizedTest
    @ValueSource(strings = {"amqp", "nsq", "nsq-http"})
    void whatWasSentBeforeAResetIsCarriedOut(String listener) throws Exception {
        limitRate();
        try (var socket = connect(listener)) {
            socket.getOutputStream().write(publishes(listener, 20, "m").getBytes(ISO_8859_1));
            client.awaitCount("t", BURST);
            socket.setSoLinger(true, 0);
        }

        awaitAll(20);
    }

    /** Its close is no reset, as it has been sent nothing. Most of its bytes come after the broker has had to pause. */
    @Test
    void megabytesFromAClientThatNeverReadsAreCarriedOut() throws Exception {
        client.queue("q");
        var raw = broker.rawClient();
        raw.write(amqpPublish("q", "x".repeat(1000)).repeat(20_000).getBytes(ISO_8859_1));

        raw.close();

        client.awaitCount("q", 20_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"amqp", "nsq"})
    void aConsumerThatHasHungUpIsGivenNothingWhileItsRequestsWait(String listener) throws Exception {
        limitRate();
        client.queue("q");
        var subscribe = listener.equals("amqp")
                ? amqpLogin()
                        + method(
                                1,
                                new AMQP.Basic.Consume.Builder()
                                        .queue("q")
                                        .noAck()
                                        .build())
                : "  V2SUB u c\nRDY 10\n";
        var publish = listener.equals("amqp") ? amqpPublish("t", "m") : nsqPublish("m");
        var socket = send(connect(listener), subscribe + publish.repeat(20));
        client.awaitCount("t", BURST);

        client.fill(listener.equals("amqp") ? "q" : "u", "for another");

        awaitAll(20);
        assertThat(rest(socket)).doesNotContain("for another");
        assertThat(client.count(listener.equals("amqp") ? "q" : "u")).isOne();
    }

    @Test
    void aBlockedPublisherThatHangsUpGivesBackItsMessagesAndKeepsItsPublishesWaiting() throws Exception {
        client.queue("q");
        client.fill("q", numbers(0, 2));
        broker.set("disk-free-min", 1L << 60);
        restart();
        var raw = broker.rawClient();
        raw.consume("q", false);
        client.awaitCount("q", 0);
        raw.write(amqpPublish("q", "held").getBytes(ISO_8859_1));

        raw.close();

        assertThat(client.drain("q", 2)).containsExactly("0*", "1*");
        assertThat(broker.http().get("/api/connections")).hasSize(2);
        broker.stop();
    }

    /** The end comes right behind the handshake, while its last step may still be on another thread. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tlsEndsWithItsOwnAlertOrWithTheSocketAlone(boolean alert, @TempDir Path folder) throws Exception {
        var identity = new CertificateBuilder()
                .subject("CN=broker")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        broker.set("amqps-port", 0)
                .set("tls-cert", Files.writeString(folder.resolve("cert.pem"), identity.getCertificatePEM()))
                .set("tls-key", Files.writeString(folder.resolve("key.pem"), identity.getPrivateKeyPEM()))
                .restart();
        var context = SSLContext.getInstance("TLSv1.3");
        context.init(null, new TrustManager[] {identity.toTrustManager()}, null);

        for (int i = 1; i <= 20; i++) {
            try (var plain = connect("rediss")) {
                var tls = context.getSocketFactory().createSocket(plain, "127.0.0.1", plain.getPort(), false);
                tls.getOutputStream().write("RPUSH l a\r\n".getBytes(ISO_8859_1));
                (alert ? tls : plain).shutdownOutput();

                assertThat(rest(tls)).isEqualTo(":" + i + "\r\n");
            }
        }
    }

    private Socket connect(String listener) throws IOException {
        return HangingUp.connect(broker.address(listener));
    }

    private String redis(String requests) throws IOException {
        return exchange(broker.address("redis"), requests);
    }

    private void limitRate() throws IOException {
        client.queue("t", Map.of("x-queue-type", "stream", "x-max-publish-rate", 20));
    }

    private void awaitAll(int count) {
        client.awaitCount("t", BURST);
        eventually(() -> {
            broker.advance(Duration.ofSeconds(1));
            assertThat(client.count("t")).isEqualTo(count);
        });
    }

    private static int count(String replies, String reply) {
        return replies.split(reply, -1).length - 1;
    }

    private static String publishes(String listener, int count, String body) throws IOException {
        return switch (listener) {
            case "amqp" ->
                amqpLogin() + amqpPublish("t", body).repeat(count) + method(1, new AMQImpl.Basic.Qos(0, 0, false));
            case "nsq" -> "  V2" + nsqPublish(body).repeat(count);
            default -> httpPublish(body).repeat(count);
        };
    }

    private static String nsqPublish(String body) {
        return "PUB t\n" + text(ByteBuffer.allocate(4).putInt(body.length()).array()) + body;
    }

    private static String amqpLogin() throws IOException {
        var password = LongStringHelper.asLongString("\0guest\0guest");
        return "AMQP\0\0\11\1"
                + method(0, new AMQImpl.Connection.StartOk(Map.of(), "PLAIN", password, "en_US"))
                + method(0, new AMQImpl.Connection.TuneOk(0, 0, 0))
                + method(0, new AMQP.Connection.Open.Builder().build())
                + method(1, new AMQP.Channel.Open.Builder().build());
    }

    private static String amqpPublish(String queue, String body) throws IOException {
        var header = ByteBuffer.allocate(14).putShort((short) 60).putLong(4, body.length());
        return method(1, new AMQP.Basic.Publish.Builder().routingKey(queue).build())
                + text(frame(AMQP.FRAME_HEADER, 1, header.array()))
                + text(frame(AMQP.FRAME_BODY, 1, body.getBytes(ISO_8859_1)));
    }

    private static String method(int channel, Method method) throws IOException {
        return text(frame(AMQP.FRAME_METHOD, channel, payload(method)));
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
