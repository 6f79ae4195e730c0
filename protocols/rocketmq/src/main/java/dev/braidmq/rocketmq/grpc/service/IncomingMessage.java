package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.Encoding;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.MessageType;
import apache.rocketmq.v2.SystemProperties;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import dev.braidmq.rocketmq.message.Delays;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.rocketmq.producer.SendRequests;
import dev.braidmq.rocketmq.wire.HostAddress;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/**
 * A message from a producer, checked and put as a remoting producer would have sent it.
 *
 * @param type what its fields make it, whatever it says that it is
 */
record IncomingMessage(MessageType type, Envelope envelope, ByteBuffer body, long delayMillis) {
    static final String MESSAGE_GROUP = "__SHARDINGKEY";
    static final String BORN_HOST = "__BORNHOST";
    static final String TRACE_CONTEXT = "TRACE_CONTEXT";

    private static final int MAX_ID_LENGTH = 256;

    static IncomingMessage of(Call call, Message message) {
        SystemProperties system = message.getSystemProperties();
        MessageType type = typeOf(system);
        ByteBuffer body = bodyOf(message, call.server().options.maxBodyBytes());
        Properties properties = propertiesOf(message, type);
        ByteBuffer propertyBytes = properties.toBytes();
        if (propertyBytes.remaining() > SendRequests.MAX_PROPERTY_BYTES) {
            throw new Failure(
                    Code.MESSAGE_PROPERTIES_TOO_LARGE,
                    "a message's properties may have at most " + SendRequests.MAX_PROPERTY_BYTES + " bytes");
        }
        long nowMillis = call.server().engine.nowMillis();
        long delayMillis = type == MessageType.DELAY ? Times.millis(system.getDeliveryTimestamp()) - nowMillis : 0;
        if (delayMillis > Delays.MAX_MILLIS) {
            throw new Failure(Code.ILLEGAL_DELIVERY_TIME, "a message may be delayed by at most 10 years");
        }
        MessageMetadata metadata = new MessageMetadata(
                0,
                type == MessageType.TRANSACTION ? MessageMetadata.COMMITTED : 0,
                system.hasBornTimestamp() ? Times.millis(system.getBornTimestamp()) : nowMillis,
                HostAddress.of(call.remote()),
                0,
                MessageMetadata.crcOf(body),
                propertyBytes);
        return new IncomingMessage(
                type, RocketMqDialect.envelope(metadata, properties), body, Math.max(0, delayMillis));
    }

    /** Whether a property of that name is the application's, and not kept for one of a message's own fields. */
    static boolean isUserProperty(String name) {
        return !RocketMqDialect.isSystem(name)
                && !name.equals(Properties.KEYS)
                && !name.equals(MESSAGE_GROUP)
                && !name.equals(TRACE_CONTEXT);
    }

    private static MessageType typeOf(SystemProperties system) {
        if (system.hasLiteTopic() || system.hasPriority()) {
            throw new Failure(Code.UNSUPPORTED, "Braid has neither lite topics nor priorities within a topic");
        } else if (system.getMessageType() == MessageType.TRANSACTION) {
            if (system.hasDeliveryTimestamp()) {
                throw new Failure(
                        Code.MESSAGE_PROPERTY_CONFLICT_WITH_TYPE, "a transactional message cannot be delayed");
            }
            return MessageType.TRANSACTION;
        } else if (system.hasDeliveryTimestamp()) {
            return MessageType.DELAY;
        }
        return system.getMessageGroup().isEmpty() ? MessageType.NORMAL : MessageType.FIFO;
    }

    private static Properties propertiesOf(Message message, MessageType type) {
        SystemProperties system = message.getSystemProperties();
        if (system.getMessageId().isBlank() || system.getMessageId().length() > MAX_ID_LENGTH) {
            throw new Failure(
                    Code.ILLEGAL_MESSAGE_ID, "a message's id must have 1 to " + MAX_ID_LENGTH + " characters");
        } else if (system.getTag().contains("|")
                || (system.getTag().isBlank() && !system.getTag().isEmpty())) {
            throw new Failure(Code.ILLEGAL_MESSAGE_TAG, "no filter could name a tag that is blank or has a '|'");
        }
        StringBuilder all = new StringBuilder(192);
        add(all, Properties.UNIQUE_KEY, system.getMessageId(), Code.ILLEGAL_MESSAGE_ID);
        add(all, Properties.TAGS, system.getTag(), Code.ILLEGAL_MESSAGE_TAG);
        add(all, Properties.KEYS, String.join(" ", system.getKeysList()), Code.ILLEGAL_MESSAGE_KEY);
        add(all, MESSAGE_GROUP, system.getMessageGroup(), Code.ILLEGAL_MESSAGE_GROUP);
        add(all, BORN_HOST, system.getBornHost(), Code.BAD_REQUEST);
        add(all, TRACE_CONTEXT, system.getTraceContext(), Code.BAD_REQUEST);
        if (type == MessageType.DELAY) {
            add(all, Delays.AT_MILLIS, Long.toString(Times.millis(system.getDeliveryTimestamp())), Code.BAD_REQUEST);
        } else if (type == MessageType.TRANSACTION) {
            add(all, "PGROUP", message.getTopic().getName(), Code.ILLEGAL_TOPIC);
        }
        message.getUserPropertiesMap().forEach((name, value) -> {
            if (name.isEmpty() || !Properties.canHold(name) || !isUserProperty(name)) {
                throw new Failure(
                        Code.ILLEGAL_MESSAGE_PROPERTY_KEY,
                        "a property's name is empty, has a control character, or is one of RocketMQ's own; use another");
            }
            Properties.append(all, name, checked(value, "a property", Code.ILLEGAL_MESSAGE_PROPERTY_KEY));
        });
        return new Properties(all.toString());
    }

    private static void add(StringBuilder all, String name, String value, Code ifIllegal) {
        if (!value.isEmpty()) {
            Properties.append(all, name, checked(value, name, ifIllegal));
        }
    }

    private static String checked(String value, String what, Code ifIllegal) {
        if (!Properties.canHold(value)) {
            throw new Failure(ifIllegal, what + " cannot hold the characters 1 and 2");
        }
        return value;
    }

    /** RocketMQ's stored form has no mark for gzip, so such a body is stored plain. */
    private static ByteBuffer bodyOf(Message message, int maxBytes) {
        ByteString body = message.getBody();
        if (message.getSystemProperties().getBodyEncoding() == Encoding.GZIP) {
            boolean hasGzipHeader = !body.isEmpty() && body.byteAt(0) == 0x1f;
            try (InputStream in =
                    hasGzipHeader ? new GZIPInputStream(body.newInput()) : new InflaterInputStream(body.newInput())) {
                body = UnsafeByteOperations.unsafeWrap(in.readNBytes(maxBytes + 1));
            } catch (IOException e) {
                throw new Failure(Code.MESSAGE_CORRUPTED, "the body is said to be gzip, and is not", e);
            }
        }
        if (body.size() > maxBytes) {
            throw new Failure(
                    Code.MESSAGE_BODY_TOO_LARGE,
                    "a message's body may have at most " + maxBytes + " bytes (--max-message-size)");
        }
        return body.asReadOnlyByteBuffer().slice();
    }
}
