package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import apache.rocketmq.v2.AckMessageEntry;
import apache.rocketmq.v2.AckMessageRequest;
import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.HeartbeatResponse;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.MessageQueue;
import apache.rocketmq.v2.ReceiveMessageRequest;
import apache.rocketmq.v2.ReceiveMessageResponse;
import apache.rocketmq.v2.Resource;
import apache.rocketmq.v2.SendMessageRequest;
import apache.rocketmq.v2.SendMessageResponse;
import apache.rocketmq.v2.SendResultEntry;
import apache.rocketmq.v2.Status;
import apache.rocketmq.v2.SystemProperties;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One plain connection that makes any call, for what no client would send and what is too slow through one. */
public final class GrpcSocket implements AutoCloseable {
    /** A call that has begun. */
    public static final class Exchange {
        private final BlockingQueue<byte[]> responses = new LinkedBlockingQueue<>();
        private final CompletableFuture<io.grpc.Status> end = new CompletableFuture<>();
        private final ClientCall<byte[], byte[]> call;

        private Exchange(ClientCall<byte[], byte[]> call) {
            this.call = call;
        }

        public Exchange send(byte[] request) {
            call.sendMessage(request);
            return this;
        }

        public <T> T next(Parser<T> parser) throws Exception {
            byte[] bytes = responses.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            assertThat(bytes)
                    .as("a response of a call that ended with %s", end.getNow(null))
                    .isNotNull();
            return parser.parseFrom(bytes);
        }

        public io.grpc.Status end() throws Exception {
            return end.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        }

        public void cancel() {
            call.cancel("the test has given up", null);
        }

        /** Returns what a call of ReceiveMessage gave. */
        public List<Message> messages() throws Exception {
            assertThat(end().isOk()).as("%s", end()).isTrue();
            assertThat(next(ReceiveMessageResponse.parser()).getStatus().getCode())
                    .isIn(Code.OK, Code.MESSAGE_NOT_FOUND);
            var messages = new ArrayList<Message>();
            while (!responses.isEmpty()) {
                var response = next(ReceiveMessageResponse.parser());
                if (response.hasMessage()) {
                    messages.add(response.getMessage());
                }
            }
            return messages;
        }
    }

    private enum Bytes implements MethodDescriptor.Marshaller<byte[]> {
        ONE;

        @Override
        public InputStream stream(byte[] bytes) {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public byte[] parse(InputStream in) {
            try {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final ManagedChannel channel;
    private final Map<String, String> headers =
            new HashMap<>(Map.of("x-mq-client-id", UUID.randomUUID().toString()));

    public GrpcSocket(InetSocketAddress address) {
        channel = NettyChannelBuilder.forAddress(address)
                .usePlaintext()
                .directExecutor()
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
    }

    public GrpcSocket signAs(String user, String secret) throws GeneralSecurityException {
        var mac = Mac.getInstance("HmacSHA1");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA1"));
        var time = "20300131T090000Z";
        headers.put("x-mq-date-time", time);
        headers.put(
                "authorization",
                "MQv2-HMAC-SHA1 Credential=" + user + ", SignedHeaders=x-mq-date-time, Signature="
                        + HexFormat.of().formatHex(mac.doFinal(time.getBytes(UTF_8))));
        return this;
    }

    public Exchange open(String method) {
        var exchange = new Exchange(channel.newCall(
                MethodDescriptor.newBuilder(Bytes.ONE, Bytes.ONE)
                        .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                        .setFullMethodName("apache.rocketmq.v2.MessagingService/" + method)
                        .build(),
                CallOptions.DEFAULT));
        var metadata = new Metadata();
        headers.forEach((name, value) -> metadata.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
        exchange.call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(byte[] response) {
                        exchange.responses.add(response);
                    }

                    @Override
                    public void onClose(io.grpc.Status status, Metadata trailers) {
                        exchange.end.complete(status);
                    }
                },
                metadata);
        exchange.call.request(Integer.MAX_VALUE);
        return exchange;
    }

    /** Makes the call that a request is named for. */
    public Exchange begin(MessageLite request) {
        var exchange =
                open(request.getClass().getSimpleName().replace("Request", "")).send(request.toByteArray());
        exchange.call.halfClose();
        return exchange;
    }

    public Status ask(MessageLite request) throws Exception {
        return begin(request).next(HeartbeatResponse.parser()).getStatus();
    }

    public SendResultEntry send(Message.Builder message) throws Exception {
        var response = begin(sending(message)).next(SendMessageResponse.parser());
        assertThat(response.getStatus().getCode())
                .as(response.getStatus().getMessage())
                .isEqualTo(Code.OK);
        return response.getEntries(0);
    }

    /** Receives from "t" as "g", until there are at least so many. */
    public List<Message> receive(int count) throws Exception {
        var messages = new ArrayList<Message>();
        while (messages.size() < count) {
            var batch = begin(receiving().build()).messages();
            assertThat(batch).isNotEmpty();
            messages.addAll(batch);
        }
        return messages;
    }

    public Code acknowledge(Message message) throws Exception {
        return ask(AckMessageRequest.newBuilder()
                        .setGroup(named("g"))
                        .setTopic(message.getTopic())
                        .addEntries(AckMessageEntry.newBuilder()
                                .setReceiptHandle(message.getSystemProperties().getReceiptHandle()))
                        .build())
                .getCode();
    }

    public static Resource named(String name) {
        return Resource.newBuilder().setName(name).build();
    }

    /** Returns a message for "t". */
    public static Message.Builder message(byte[] body) {
        return Message.newBuilder()
                .setTopic(named("t"))
                .setBody(ByteString.copyFrom(body))
                .setSystemProperties(SystemProperties.newBuilder()
                        .setMessageId(UUID.randomUUID().toString()));
    }

    public static SendMessageRequest sending(Message.Builder message) {
        return SendMessageRequest.newBuilder().addMessages(message).build();
    }

    public static ReceiveMessageRequest.Builder receiving() {
        return ReceiveMessageRequest.newBuilder()
                .setGroup(named("g"))
                .setMessageQueue(MessageQueue.newBuilder().setTopic(named("t")))
                .setBatchSize(32)
                .setInvisibleDuration(seconds(600))
                .setLongPollingTimeout(seconds(60));
    }

    public static com.google.protobuf.Duration seconds(long count) {
        return com.google.protobuf.Duration.newBuilder().setSeconds(count).build();
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
