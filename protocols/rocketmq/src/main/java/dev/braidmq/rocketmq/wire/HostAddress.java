package dev.braidmq.rocketmq.wire;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** An address as messages and their ids hold it: 4 or 16 bytes of IP address, then an i32 port. */
public record HostAddress(ByteBuffer bytes) {
    public static final HostAddress UNKNOWN = of(new byte[4], 0);

    static final int V4_BYTES = 8;
    static final int V6_BYTES = 20;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    public static HostAddress of(byte[] address, int port) {
        return new HostAddress(ByteBuffer.allocate(address.length + Integer.BYTES)
                .put(address)
                .putInt(port)
                .flip());
    }

    public static HostAddress of(InetSocketAddress address) {
        return of(address.getAddress().getAddress(), address.getPort());
    }

    /** Returns the locator that an offset id ends in. */
    public static long locatorOf(String offsetId) {
        try {
            return HexFormat.fromHexDigitsToLong(offsetId, Math.max(0, offsetId.length() - 16), offsetId.length());
        } catch (IllegalArgumentException e) {
            throw new Rejection(Result.ERROR, "an offset message id is hexadecimal", e);
        }
    }

    /** Returns the id of a message that this host stores: the host and then the locator, in hexadecimal. */
    public String offsetId(long locator) {
        return HEX.formatHex(ByteBuffer.allocate(size() + Long.BYTES)
                .put(bytes.duplicate())
                .putLong(locator)
                .array());
    }

    /** Returns the IP address as text. */
    public String showHost() {
        byte[] address = new byte[size() - Integer.BYTES];
        bytes.duplicate().get(address);
        return NetUtil.bytesToIpAddress(address);
    }

    int size() {
        return bytes.remaining();
    }

    boolean isV6() {
        return size() == V6_BYTES;
    }
}
