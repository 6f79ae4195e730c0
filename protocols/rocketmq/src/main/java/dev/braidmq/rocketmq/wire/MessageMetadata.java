package dev.braidmq.rocketmq.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * All that RocketMQ knows of a message besides its body and its place. In the log it is an envelope's properties.
 *
 * <pre>
 * i32 the application's flag; i32 system flags; i64 time of birth; the {@link HostAddress} of birth, whose size a system flag
 * gives; i32 retries so far; i32 CRC32 of the body; then the {@link Properties} in UTF-8 to the end
 * </pre>
 */
public record MessageMetadata(
        int flag,
        int systemFlags,
        long bornMillis,
        HostAddress bornHost,
        int retries,
        int bodyCrc,
        ByteBuffer propertyBytes) {

    /** Among the system flags: the message's transaction was committed. */
    public static final int COMMITTED = 8;

    /** The system flags that a sender decides: whether the body is compressed, and how. */
    public static final int COMPRESSION = 0x701;

    static final int BORN_V6 = 16;
    static final int STORED_V6 = 32;

    private static final int FIXED_BYTES = 24;

    public MessageMetadata {
        systemFlags = bornHost.isV6() ? systemFlags | BORN_V6 : systemFlags & ~BORN_V6;
        if (propertyBytes.remaining() > Properties.MAX_BYTES) {
            throw Rejection.badMessage("a message's properties may have at most " + Properties.MAX_BYTES + " bytes");
        }
    }

    public static int crcOf(ByteBuffer body) {
        CRC32 crc = new CRC32();
        crc.update(body.duplicate());
        return (int) crc.getValue() & Integer.MAX_VALUE;
    }

    /** The result is a view of the bytes. */
    public static MessageMetadata read(ByteBuffer bytes) {
        ByteBuffer in = bytes.duplicate();
        int flag = in.getInt();
        int systemFlags = in.getInt();
        long bornMillis = in.getLong();
        HostAddress host = new HostAddress(
                FrameReader.take(in, (systemFlags & BORN_V6) == 0 ? HostAddress.V4_BYTES : HostAddress.V6_BYTES));
        return new MessageMetadata(flag, systemFlags, bornMillis, host, in.getInt(), in.getInt(), in.slice());
    }

    public ByteBuffer toBytes() {
        return ByteBuffer.allocate(FIXED_BYTES + bornHost.size() + propertyBytes.remaining())
                .putInt(flag)
                .putInt(systemFlags)
                .putLong(bornMillis)
                .put(bornHost.bytes().duplicate())
                .putInt(retries)
                .putInt(bodyCrc)
                .put(propertyBytes.duplicate())
                .flip();
    }

    public Properties properties() {
        return Properties.of(propertyBytes);
    }

    public MessageMetadata with(Properties properties, int newRetries) {
        return new MessageMetadata(flag, systemFlags, bornMillis, bornHost, newRetries, bodyCrc, properties.toBytes());
    }

    /** Returns that of the same message with its body no longer compressed. */
    public MessageMetadata inflatedTo(ByteBuffer body) {
        return new MessageMetadata(
                flag, systemFlags & ~COMPRESSION, bornMillis, bornHost, retries, crcOf(body), propertyBytes);
    }
}
