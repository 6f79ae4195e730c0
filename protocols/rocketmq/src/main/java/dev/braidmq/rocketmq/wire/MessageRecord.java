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

    /** It comes before the stored properties, which so overrule it. */
    private static final byte[] REGION = Text.encode(
            Properties.NONE.with(Properties.REGION, Properties.DEFAULT_REGION).text());

    /** A larger message goes without, so that a consumer can still send it on or back. */
    private static final int MAX_BYTES_WITH_REGION = Properties.MAX_BYTES - 1024;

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
                + regionBytes()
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
                .writeShort(regionBytes() + metadata.propertyBytes().remaining())
                .writeBytes(REGION, 0, regionBytes())
                .writeBytes(metadata.propertyBytes().duplicate());
    }

    private int regionBytes() {
        return metadata.propertyBytes().remaining() > MAX_BYTES_WITH_REGION ? 0 : REGION.length;
    }

    private boolean hasLongTopic() {
        return topic.length > Byte.MAX_VALUE;
    }
}
