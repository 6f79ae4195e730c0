package dev.braidmq.bench.amqp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/**
 * A connection of AMQP 1.0 with one session and one link. It knows just enough of the protocol to carry a load, and
 * allocates nothing for a message, since a client library needs more CPU for each than Braid does.
 */
final class Amqp10Socket implements AutoCloseable {
    static final int BEGIN = 0x11;
    static final int ATTACH = 0x12;
    static final int FLOW = 0x13;
    static final int TRANSFER = 0x14;
    static final int DISPOSITION = 0x15;
    static final int ACCEPTED = 0x24;
    static final long ABSENT = -1;
    static final int WINDOW = 1_000_000;

    private static final int OPEN = 0x10;
    private static final int DETACH = 0x16;
    private static final int CLOSE = 0x18;
    private static final int SOURCE = 0x28;
    private static final int TARGET = 0x29;
    private static final int SASL_INIT = 0x41;
    private static final int SASL_OUTCOME = 0x44;
    private static final int AMQP = 0x414d5150;
    private static final int BUFFER_BYTES = 1 << 20;

    /** Is given each frame of the session. */
    interface Handler {
        /**
         * Handles a frame, whose bytes end at {@code end} in {@code in}. A field is its number, 0 or 1 for a boolean, the
         * descriptor of a described value, and otherwise {@link #ABSENT}.
         */
        void handle(int performative, long[] fields, ByteBuffer in, int end) throws IOException;
    }

    final ByteBuffer out = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final long[] fields = new long[16];
    private final SocketChannel channel;
    private final SelectionKey key;
    private final String address;
    private final boolean receives;
    private int frameAt;

    Amqp10Socket(InetSocketAddress broker, Selector selector, String address, boolean receives) throws IOException {
        this.address = address;
        this.receives = receives;
        channel = SocketChannel.open(broker);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        key = channel.register(selector, SelectionKey.OP_READ);
        out.putInt(AMQP).putInt(0x03010000);
        begin(SASL_INIT, 2).text(0xa3, "PLAIN").text(0xa0, "\0guest\0guest").end();
    }

    /** Begins a frame on channel 0 and its performative, which has so many fields. */
    Amqp10Socket begin(int performative, int count) {
        frameAt = out.position();
        out.putInt(0)
                .put((byte) 2)
                .put((byte) (performative == SASL_INIT ? 1 : 0))
                .putShort((short) 0);
        described(performative).put((byte) 0xc0).put((byte) 0).put((byte) count);
        return this;
    }

    ByteBuffer described(int descriptor) {
        return out.put((byte) 0).put((byte) 0x53).put((byte) descriptor);
    }

    Amqp10Socket uint(long value) {
        out.put((byte) 0x70).putInt((int) value);
        return this;
    }

    Amqp10Socket flag(boolean value) {
        out.put((byte) (value ? 0x41 : 0x42));
        return this;
    }

    /** Ends the performative, and the frame with it unless {@link #endPayload} follows. */
    void end() {
        int sizeAt = frameAt + 12;
        out.put(sizeAt, (byte) (out.position() - sizeAt - 1));
        endPayload();
    }

    void endPayload() {
        out.putInt(frameAt, out.position() - frameAt);
    }

    void write() throws IOException {
        if (out.position() > 0) {
            channel.write(out.flip());
            out.compact();
        }
        key.interestOps(out.position() > 0 ? SelectionKey.OP_READ | SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    }

    void read(Handler handler) throws IOException {
        if (channel.read(in) < 0) {
            throw new IOException("the broker closed the connection");
        }
        in.flip();
        while (in.remaining() >= Long.BYTES) {
            int at = in.position();
            boolean isHeader = in.getInt(at) == AMQP;
            int end = at + (isHeader ? Long.BYTES : in.getInt(at));
            if (end > in.limit()) {
                break;
            }
            if (end - at > Long.BYTES) {
                readFrame(at + 4 * in.get(at + 4), end, handler);
            }
            in.position(end);
        }
        in.compact();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void readFrame(int at, int end, Handler handler) throws IOException {
        in.position(at + 1);
        int performative = (int) readValue();
        if (performative >= DETACH && performative <= CLOSE) {
            throw new IOException("the broker ended the link: " + ISO_8859_1.decode(in.limit(end)));
        }
        int code = in.get() & 0xff;
        int count = code == 0x45 ? 0 : code == 0xc0 ? in.getShort() & 0xff : (int) in.getLong();
        Arrays.fill(fields, ABSENT);
        for (int field = 0; field < count; field++) {
            fields[field] = readValue();
        }
        if (performative == SASL_OUTCOME) {
            open();
        } else {
            handler.handle(performative, fields, in, end);
        }
    }

    /** The upper half of a format code says how wide its value is. */
    private long readValue() {
        int code = in.get() & 0xff;
        return switch (code >> 4) {
            case 0x0 -> {
                long descriptor = readValue();
                readValue();
                yield descriptor;
            }
            case 0x4 -> code == 0x40 ? ABSENT : code == 0x41 ? 1 : 0;
            case 0x5 -> in.get() & 0xff;
            case 0x6 -> in.getShort() & 0xffff;
            case 0x7 -> Integer.toUnsignedLong(in.getInt());
            case 0x8 -> in.getLong();
            case 0x9 -> skip(16);
            case 0xa, 0xc, 0xe -> skip(in.get() & 0xff);
            default -> skip(in.getInt());
        };
    }

    private long skip(int bytes) {
        in.position(in.position() + bytes);
        return ABSENT;
    }

    private void open() {
        out.putInt(AMQP).putInt(0x00010000);
        begin(OPEN, 1).text(0xa1, "bench").end();
        begin(BEGIN, 4).nothing().uint(0).uint(WINDOW).uint(WINDOW).end();
        begin(ATTACH, 10).text(0xa1, "bench").uint(0).flag(receives).nothing().nothing();
        terminus(SOURCE, receives ? address : "bench").terminus(TARGET, receives ? "bench" : address);
        nothing().nothing().uint(0).end();
    }

    private Amqp10Socket terminus(int descriptor, String name) {
        described(descriptor).put((byte) 0xc0).put((byte) (3 + name.length())).put((byte) 1);
        return text(0xa1, name);
    }

    private Amqp10Socket text(int code, String text) {
        out.put((byte) code).put((byte) text.length()).put(text.getBytes(ISO_8859_1));
        return this;
    }

    private Amqp10Socket nothing() {
        out.put((byte) 0x40);
        return this;
    }
}
