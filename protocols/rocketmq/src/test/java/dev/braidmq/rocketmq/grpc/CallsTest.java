package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.named;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.receiving;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.seconds;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.sending;
import static org.assertj.core.api.Assertions.assertThat;

import apache.rocketmq.v2.Address;
import apache.rocketmq.v2.AddressScheme;
import apache.rocketmq.v2.ChangeInvisibleDurationRequest;
import apache.rocketmq.v2.ChangeInvisibleDurationResponse;
import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.Encoding;
import apache.rocketmq.v2.EndTransactionRequest;
import apache.rocketmq.v2.Endpoints;
import apache.rocketmq.v2.ForwardMessageToDeadLetterQueueRequest;
import apache.rocketmq.v2.HeartbeatRequest;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.MessageType;
import apache.rocketmq.v2.Publishing;
import apache.rocketmq.v2.QueryRouteRequest;
import apache.rocketmq.v2.QueryRouteResponse;
import apache.rocketmq.v2.RecallMessageRequest;
import apache.rocketmq.v2.RecallMessageResponse;
import apache.rocketmq.v2.SendMessageResponse;
import apache.rocketmq.v2.Settings;
import apache.rocketmq.v2.TelemetryCommand;
import apache.rocketmq.v2.TransactionResolution;
import com.google.protobuf.Timestamp;
import com.rabbitmq.client.AMQP;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** What each call does, and how messages cross to and from the other protocols. */
class CallsTest extends WithGrpc {
    @Test
    void aRouteNamesTheEndpointsThatTheClientWasGiven() throws Exception {
        var endpoints = Endpoints.newBuilder()
                .setScheme(AddressScheme.DOMAIN_NAME)
                .addAddresses(Address.newBuilder().setHost("mapped.invalid").setPort(18081))
                .build();

        var route = socket().begin(QueryRouteRequest.newBuilder()
                        .setTopic(named("t"))
                        .setEndpoints(endpoints)
                        .build())
                .next(QueryRouteResponse.parser());

        assertThat(route.getMessageQueuesList())
                .hasSize(4)
                .allSatisfy(
                        queue -> assertThat(queue.getBroker().getEndpoints()).isEqualTo(endpoints));
    }

    @Test
    void messagesCrossToAndFromRemotingAndAmqp() throws Exception {
        createTopic(1);
        var socket = socket();
        var sent = of("from grpc").putUserProperties("region", "north");
        sent.getSystemPropertiesBuilder()
                .setTag("paid")
                .addKeys("k1")
                .addKeys("k2")
                .setMessageGroup("order-1");
        socket.send(sent);
        var compressible = "from remoting ".repeat(1000);
        var remoting = message(compressible);
        remoting.setKeys("k3");
        remoting.getProperties().put("__SHARDINGKEY", "order-2");
        producer().send(remoting);
        var amqp = broker.client().channel();
        amqp.confirmSelect();
        amqp.basicPublish(
                "",
                "t",
                new AMQP.BasicProperties.Builder()
                        .headers(Map.of("KEYS", "k4", "region", "south"))
                        .build(),
                bytes("from amqp"));
        amqp.waitForConfirmsOrDie();

        var pulled = read(3).get(0);
        assertThat(List.of(text(pulled), pulled.getTags(), pulled.getKeys(), pulled.getProperty("__SHARDINGKEY")))
                .containsExactly("from grpc", "paid", "k1 k2", "order-1");
        var received = socket.receive(3);
        assertThat(bodies(received)).containsExactly("from grpc", compressible, "from amqp");
        assertThat(received.get(1).getSystemProperties().getKeysList()).containsExactly("k3");
        assertThat(received.get(1).getSystemProperties().getMessageGroup()).isEqualTo("order-2");
        assertThat(received.get(2).getSystemProperties().getKeysList()).containsExactly("k4");
        assertThat(received.get(2).getUserPropertiesMap()).isEqualTo(Map.of("region", "south"));
    }

    @Test
    void largeMessagesSentAtOnceTakeTurnsAndArriveWhole() throws Exception {
        var socket = socket();
        var body = noise(4 * MIB);
        // Together they are more than the room for large requests.
        var sends = IntStream.range(0, 10)
                .mapToObj(i -> socket.begin(sending(GrpcSocket.message(body))))
                .toList();
        for (var send : sends) {
            assertThat(send.next(SendMessageResponse.parser()).getStatus().getCode())
                    .isEqualTo(Code.OK);
        }

        assertThat(socket.receive(10))
                .hasSize(10)
                .allMatch(message -> Arrays.equals(message.getBody().toByteArray(), body));
    }

    @Test
    void aReceiptOutlivesARestartButNotItsReplacement() throws Exception {
        var socket = socket();
        socket.send(of("a"));
        var first = socket.receive(1).get(0);
        var changed = socket.begin(ChangeInvisibleDurationRequest.newBuilder()
                        .setGroup(named("g"))
                        .setTopic(named("t"))
                        .setReceiptHandle(first.getSystemProperties().getReceiptHandle())
                        .setInvisibleDuration(seconds(900))
                        .build())
                .next(ChangeInvisibleDurationResponse.parser());
        var second = first.toBuilder();
        second.getSystemPropertiesBuilder().setReceiptHandle(changed.getReceiptHandle());

        broker.restart();

        assertThat(socket().acknowledge(first)).isEqualTo(Code.INVALID_RECEIPT_HANDLE);
        assertThat(socket().acknowledge(second.build())).isEqualTo(Code.OK);
    }

    @Test
    void aDelayedMessageComesUnlessItIsRecalledAndCanBeGivenUp() throws Exception {
        createTopic(1);
        var socket = socket();
        var due = Timestamp.newBuilder().setSeconds((broker.clock().millis() / 1000) + 300);
        var recalled = of("recalled");
        var kept = of("kept");
        recalled.getSystemPropertiesBuilder().setDeliveryTimestamp(due);
        kept.getSystemPropertiesBuilder().setDeliveryTimestamp(due);
        var handle = socket.send(recalled).getRecallHandle();
        socket.send(kept);

        var recall = socket.begin(RecallMessageRequest.newBuilder()
                        .setTopic(named("t"))
                        .setRecallHandle(handle)
                        .build())
                .next(RecallMessageResponse.parser());
        assertThat(recall.getMessageId())
                .isEqualTo(recalled.getSystemProperties().getMessageId());
        assertThat(socket.begin(receiving().setLongPollingTimeout(seconds(0)).build())
                        .messages())
                .isEmpty();
        broker.advance(Duration.ofSeconds(301));
        var received = socket.receive(1);
        assertThat(bodies(received)).containsExactly("kept");

        socket.ask(ForwardMessageToDeadLetterQueueRequest.newBuilder()
                .setGroup(named("g"))
                .setTopic(named("t"))
                .setReceiptHandle(received.get(0).getSystemProperties().getReceiptHandle())
                .build());
        var deadLetters = receiving().setGroup(named("undertaker"));
        deadLetters.getMessageQueueBuilder().setTopic(named("%DLQ%g"));
        assertThat(bodies(socket.begin(deadLetters.build()).messages())).containsExactly("kept");
    }

    @Test
    void aProducerIsAskedAboutALargeTransactionOnItsStream() throws Exception {
        var socket = socket();
        var stream = socket.open("Telemetry")
                .send(TelemetryCommand.newBuilder()
                        .setSettings(Settings.newBuilder().setPublishing(Publishing.getDefaultInstance()))
                        .build()
                        .toByteArray());
        assertThat(stream.next(TelemetryCommand.parser())
                        .getSettings()
                        .getPublishing()
                        .getMaxBodySize())
                .isPositive();
        var half = GrpcSocket.message(noise(MIB));
        half.getSystemPropertiesBuilder().setMessageType(MessageType.TRANSACTION);
        var id = socket.send(half).getTransactionId();

        broker.advance(Duration.ofSeconds(7));

        var question = stream.next(TelemetryCommand.parser()).getRecoverOrphanedTransactionCommand();
        assertThat(question.getTransactionId()).isEqualTo(id);
        assertThat(question.getMessage().getBody()).isEqualTo(half.getBody());
        var commit = EndTransactionRequest.newBuilder()
                .setTopic(named("t"))
                .setTransactionId(id)
                .setResolution(TransactionResolution.COMMIT)
                .build();
        assertThat(socket.ask(commit).getCode()).isEqualTo(Code.OK);
        assertThat(socket.ask(commit).getCode()).isEqualTo(Code.INVALID_TRANSACTION_ID);
        assertThat(socket.receive(1)).hasSize(1);
    }

    @Test
    void aCancelledReceiveTakesNothingAndAGzipBodyArrivesPlain() throws Exception {
        createTopic(1);
        var socket = socket();
        var waiting = socket.begin(receiving().build());
        socket.ask(HeartbeatRequest.getDefaultInstance());
        waiting.cancel();
        waiting.end();
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(bytes("plain"));
        }
        var message = GrpcSocket.message(packed.toByteArray());
        message.getSystemPropertiesBuilder().setBodyEncoding(Encoding.GZIP);

        socket.send(message);

        assertThat(bodies(socket.receive(1))).containsExactly("plain");
    }

    private static Message.Builder of(String body) {
        return GrpcSocket.message(bytes(body));
    }
}
