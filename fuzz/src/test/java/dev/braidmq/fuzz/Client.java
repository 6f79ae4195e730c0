package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.value.Value;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;

/** An AMQP client that sends whatever it is given, and checks every frame that comes back. */
final class Client implements AutoCloseable {
    static final int PATIENCE_MILLIS = 10_000;
    static final int CHANNEL = 1;

    private static final int BARRIER_CHANNEL = 2000;
    private static final int MAX_DEPTH = 32;

    private final Socket socket;
    private final DataInputStream in;

    final WireWriter out = new WireWriter();
    int bodiesReceived;
    int channelsClosed;

    Client(Socket socket) throws IOException {
        this.socket = socket;
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    Client logIn() {
        Value capabilities = new Value.Table(Map.of("consumer_cancel_notify", new Value.Flag(true)));
        out.longInt(Frames.PROTOCOL_HEADER);
        out.method(0, Methods.CONNECTION_START_OK).table(Map.of("capabilities", capabilities));
        out.shortString("PLAIN")
                .longString("\0guest\0guest")
                .shortString("en_US")
                .end();
        out.method(0, Methods.CONNECTION_TUNE_OK)
                .shortInt(0)
                .integer(0)
                .shortInt(0)
                .end();
        out.method(0, Methods.CONNECTION_OPEN).shortString("/").shortInt(0).end();
        open(CHANNEL);
        return this;
    }

    void open(int channel) {
        out.method(channel, Methods.CHANNEL_OPEN).shortString("").end();
    }

    /** Frees a channel's number, whether or not the broker has closed it. */
    void close(int channel) {
        out.method(channel, Methods.CHANNEL_CLOSE)
                .shortInt(200)
                .shortString("")
                .integer(0)
                .end();
        out.method(channel, Methods.CHANNEL_CLOSE_OK).end();
    }

    /** Begins a method whose arguments start with a ticket and a name. */
    WireWriter about(int channel, int method, String name) {
        return out.method(channel, method).shortInt(0).shortString(name);
    }

    void content(int channel, ByteBuffer properties, int bodyBytes) {
        out.contentHeader(channel, bodyBytes, properties);
        ByteBuffer body = ByteBuffer.allocate(bodyBytes);
        out.raw(Frames.writeBody(Unpooled.buffer(), channel, body, Frames.MIN_FRAME_BYTES)
                .nioBuffer());
    }

    /** Sends what was written, and waits until it is handled. Returns whether the connection is still open. */
    boolean roundTrip() throws IOException {
        open(BARRIER_CHANNEL);
        close(BARRIER_CHANNEL);
        send();
        return receive();
    }

    /** Sends what was written, which need not be whole frames, and reads until the broker hangs up too. */
    void hangUp() throws IOException {
        send();
        socket.shutdownOutput();
        for (boolean open = true; open; ) {
            open = receive();
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void send() throws IOException {
        socket.getOutputStream().write(out.written().array(), 0, out.sizeBytes());
        out.reset();
    }

    private boolean receive() throws IOException {
        // A broker that dislikes the protocol header answers with its own, which starts with an A.
        for (int type = in.read(); type >= 0 && type != 'A'; type = in.read()) {
            int channel = in.readUnsignedShort();
            ByteBuffer payload = ByteBuffer.wrap(in.readNBytes(in.readInt()));
            assertEquals(Frames.END, in.read());
            assertTrue(payload.remaining() <= Frames.MAX_FRAME_BYTES);
            int method = check(type, WireReader.of(payload, MAX_DEPTH));
            if (method == Methods.CONNECTION_CLOSE || method == Methods.CONNECTION_CLOSE_OK) {
                return false;
            } else if (method == Methods.CHANNEL_CLOSE_OK && channel == BARRIER_CHANNEL) {
                return true;
            }
        }
        return false;
    }

    /** Returns the frame's method, if it has one. */
    private int check(int type, WireReader frame) {
        int method = type == Frames.METHOD ? frame.integer() : Methods.NONE;
        if (method == Methods.CONNECTION_CLOSE || method == Methods.CHANNEL_CLOSE) {
            channelsClosed++;
            assertNotEquals(ReplyCode.INTERNAL_ERROR.number(), frame.shortInt(), frame.shortString());
        } else if (type == Frames.HEADER) {
            bodiesReceived++;
            frame.skip(Integer.BYTES + Long.BYTES);
            new Properties(frame.view(), MAX_DEPTH).headers();
        }
        return method;
    }
}
