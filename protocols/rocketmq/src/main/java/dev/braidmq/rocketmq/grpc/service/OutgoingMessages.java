package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Digest;
import apache.rocketmq.v2.DigestType;
import apache.rocketmq.v2.Encoding;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.MessageType;
import apache.rocketmq.v2.Resource;
import apache.rocketmq.v2.SystemProperties;
import com.google.protobuf.UnsafeByteOperations;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.message.Delays;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows stored messages to gRPC's clients, whichever protocol they came through. */
final class OutgoingMessages {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final Engine engine;
    private final RocketMqDialect inflater;

    /** The clients write a CRC32 in three different ways, and all write an MD5 in one. */
    private final MessageDigest md5;

    OutgoingMessages(RocketMqServer server) {
        this.engine = server.engine;
        this.inflater = new RocketMqDialect(server.options.maxBodyBytes());
        try {
            this.md5 = MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this Java has no MD5, which RocketMQ's clients check bodies with", e);
        }
    }

    /** The message's body must be at hand, and the result is a view of it. The caller may add to its system properties. */
    Message.Builder of(Call call, TopicMessage stored, Resource topic) {
        MessageMetadata metadata = Translation.metadataOf(engine, stored);
        Envelope envelope = stored.message().envelope();
        ByteBuffer body = Objects.requireNonNull(stored.message().body());
        Encoding encoding = Encoding.IDENTITY;
        if (envelope.dialect() == inflater.id() && inflater.isCompressed(envelope)) {
            Dialect.Inflated inflated = inflater.inflate(envelope, body);
            body = inflated == null ? body : inflated.body();
            // The client then finds it corrupt, and does not take it for what was sent.
            encoding = inflated == null ? Encoding.GZIP : encoding;
        }
        md5.update(body.duplicate());
        Message.Builder message =
                Message.newBuilder().setTopic(topic).setBody(UnsafeByteOperations.unsafeWrap(body.duplicate()));
        Map<String, String> properties = metadata.properties().toMap();
        properties.forEach((name, value) -> {
            if (IncomingMessage.isUserProperty(name)) {
                message.putUserProperties(name, value);
            }
        });
        String id = properties.get(Properties.UNIQUE_KEY);
        String bornHost = properties.get(IncomingMessage.BORN_HOST);
        SystemProperties.Builder system = message.getSystemPropertiesBuilder()
                .setMessageId(id != null ? id : HEX.toHexDigits(stored.locator()))
                .setBodyEncoding(encoding)
                .setBodyDigest(Digest.newBuilder().setType(DigestType.MD5).setChecksum(HEX.formatHex(md5.digest())))
                .setBornTimestamp(Times.timestamp(metadata.bornMillis()))
                .setBornHost(bornHost != null ? bornHost : metadata.bornHost().showHost())
                .setStoreTimestamp(Times.timestamp(stored.timeMillis()))
                .setStoreHost(call.connection().local())
                .setQueueId(stored.partition())
                .setQueueOffset(stored.offset());
        addOptional(system, properties, engine.dialectOf(envelope).orderKey(envelope, null));
        system.setMessageType(typeOf(metadata, system));
        return message;
    }

    private static void addOptional(
            SystemProperties.Builder system, Map<String, String> properties, @Nullable String orderKey) {
        Optional.ofNullable(properties.get(Properties.TAGS)).ifPresent(system::setTag);
        Optional.ofNullable(properties.get(IncomingMessage.TRACE_CONTEXT)).ifPresent(system::setTraceContext);
        Optional.ofNullable(orderKey != null ? orderKey : properties.get(IncomingMessage.MESSAGE_GROUP))
                .ifPresent(system::setMessageGroup);
        for (String key : properties.getOrDefault(Properties.KEYS, "").split(" ", -1)) {
            if (!key.isEmpty()) {
                system.addKeys(key);
            }
        }
        String due = properties.get(Delays.AT_MILLIS);
        if (due != null && due.matches("[0-9]{1,15}")) {
            system.setDeliveryTimestamp(Times.timestamp(Long.parseLong(due)));
        }
    }

    private static MessageType typeOf(MessageMetadata metadata, SystemProperties.Builder system) {
        if ((metadata.systemFlags() & MessageMetadata.COMMITTED) != 0) {
            return MessageType.TRANSACTION;
        } else if (system.hasDeliveryTimestamp()) {
            return MessageType.DELAY;
        }
        return system.hasMessageGroup() ? MessageType.FIFO : MessageType.NORMAL;
    }
}
