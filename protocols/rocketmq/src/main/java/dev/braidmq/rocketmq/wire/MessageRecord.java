package dev.braidmq.rocketmq.wire;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Text;
import io.netty.buffer.ByteBuf;

/**
 * A stored message as clients are sent it. The body is left to the caller, since it may have to be streamed.
 *
 * <pre>
 * head  i32 size of all; i32 magic; i32 CRC32 of the body; i32 queue; i32 flag; i64 offset; i64 locator;
 *       i32 system flags; i64 time and {@link HostAddress} of birth; i64 time and host of storing; i32 retries; i64 0;
 *       i32 size of the body
 * body
 * tail  u8 size and topic, or with the second magic i16 size and topic; i16 size and properties
 * </pre>
 */
public final class MessageRecord {
    private static final int MAGIC = 0xDAA320A7;
    private static final int LONG_TOPIC_MAGIC = 0xDAA320AB;
    private static final int FIXED_HEAD_BYTES = 72;

    private final TopicMessage stored;
    private final MessageMetadata metadata;
    private final HostAddress storeHost;
    private final byte[] topic;

    public MessageRecord(TopicMessage stored, MessageMetadata metadata, HostAddress storeHost) {
        this.stored = stored;
        this.metadata = metadata;
        this.storeHost = storeHost;
        this.topic = Text.encode(stored.topic());
    }

    public Message message() {
        return stored.message();
    }

    public int sizeBytes() {
        return headBytes() + message().bodyBytes() + tailBytes();
    }

    public int headBytes() {
        return FIXED_HEAD_BYTES + metadata.bornHost().size() + storeHost.size();
    }

    public int tailBytes() {
        return (hasLongTopic() ? 2 : 1)
                + topic.length
                + Short.BYTES
                + metadata.propertyBytes().remaining();
    }

    public void writeHead(ByteBuf out) {
        out.writeInt(sizeBytes())
                .writeInt(hasLongTopic() ? LONG_TOPIC_MAGIC : MAGIC)
                .writeInt(metadata.bodyCrc())
                .writeInt(stored.partition())
                .writeInt(metadata.flag())
                .writeLong(stored.offset())
                .writeLong(stored.locator())
                .writeInt(metadata.systemFlags() | (storeHost.isV6() ? MessageMetadata.STORED_V6 : 0))
                .writeLong(metadata.bornMillis())
                .writeBytes(metadata.bornHost().bytes().duplicate())
                .writeLong(stored.timeMillis())
                .writeBytes(storeHost.bytes().duplicate())
                .writeInt(metadata.retries())
                .writeLong(0)
                .writeInt(message().bodyBytes());
    }

    public void writeTail(ByteBuf out) {
        if (hasLongTopic()) {
            out.writeShort(topic.length);
        } else {
            out.writeByte(topic.length);
        }
        out.writeBytes(topic)
                .writeShort(metadata.propertyBytes().remaining())
                .writeBytes(metadata.propertyBytes().duplicate());
    }

    private boolean hasLongTopic() {
        return topic.length > Byte.MAX_VALUE;
    }
}
