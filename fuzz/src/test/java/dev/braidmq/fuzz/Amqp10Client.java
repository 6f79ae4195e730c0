package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.Amqp10Values.NULL;
import static dev.braidmq.fuzz.Amqp10Values.binary;
import static dev.braidmq.fuzz.Amqp10Values.composite;
import static dev.braidmq.fuzz.Amqp10Values.string;
import static dev.braidmq.fuzz.Amqp10Values.symbol;
import static dev.braidmq.fuzz.Amqp10Values.uint;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.TypeReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.decoders.ProtonDecoderFactory;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** An AMQP 1.0 client that sends whatever it is given, and checks every frame and message that comes back. */
final class Amqp10Client implements AutoCloseable {
    static final byte[] SASL_HEADER = "AMQP\3\1\0\0".getBytes(ISO_8859_1);
    static final int BEGIN = 0x11;
    static final int END = 0x17;
    static final int WINDOW = 10_000;

    private static final int BARRIER_CHANNEL = 60;
    private static final int SILENCE_MILLIS = 100;
    private static final int MAX_DEPTH = 64;
    private static final Set<Long> BODIES = Set.of(0x75L, 0x76L, 0x77L);
    private static final Decoder DECODER = ProtonDecoderFactory.create();

    int messagesReceived;

    private final Server server;
    private final Socket socket;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();

    /** The messages that have begun to arrive, by channel and handle. */
    private final Map<List<Long>, ByteArrayOutputStream> unfinished = new HashMap<>();

    private int maxFrameBytes = Integer.MAX_VALUE;

    Amqp10Client(Server server) throws IOException {
        this.server = server;
        this.socket = server.dial();
        socket.setSoTimeout(SILENCE_MILLIS);
    }

    Amqp10Client logIn() {
        raw(SASL_HEADER);
        frame(1, 0, composite(0x41, symbol("PLAIN"), binary("\0guest\0guest".getBytes(ISO_8859_1))));
        return raw("AMQP\0\1\0\0".getBytes(ISO_8859_1));
    }

    Amqp10Client open(int frameBytes) {
        maxFrameBytes = frameBytes;
        return send(0, composite(0x10, string("fuzz"), NULL, uint(frameBytes)));
    }

    Amqp10Client begin(int channel, long window) {
        return send(channel, composite(BEGIN, NULL, uint(0), uint(window), uint(WINDOW)));
    }

    Amqp10Client send(int channel, byte[] body) {
        return frame(0, channel, body);
    }

    Amqp10Client frame(int type, int channel, byte[] body) {
        ByteBuffer head = ByteBuffer.allocate(8).putInt(8 + body.length);
        return raw(head.put((byte) 2).put((byte) type).putShort((short) channel).array())
                .raw(body);
    }

    Amqp10Client raw(byte[] bytes) {
        unsent.writeBytes(bytes);
        return this;
    }

    /** Sends what was written, and waits until it is handled. Returns whether the connection is still open. */
    boolean roundTrip() throws IOException {
        begin(BARRIER_CHANNEL, 1).send(BARRIER_CHANNEL, composite(END));
        try {
            flush();
            return receive();
        } catch (SocketException reset) {
            return false;
        }
    }

    /** Sends what was written, which need not be whole frames, and reads until the broker hangs up too. */
    void hangUp() throws IOException {
        try {
            flush();
            socket.shutdownOutput();
            for (boolean open = true; open; ) {
                open = receive();
            }
        } catch (SocketException reset) {
            // The broker closes at the first error, whatever is still on its way.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void flush() throws IOException {
        byte[] bytes = unsent.toByteArray();
        unsent.reset();
        socket.getOutputStream().write(bytes);
    }

    private boolean receive() throws IOException {
        for (byte[] head = new byte[8]; read(head); ) {
            ByteBuffer fields = ByteBuffer.wrap(head);
            if (head[0] == 'A' || fields.getInt(0) == head.length) {
                continue;
            }
            assertTrue(fields.getInt(0) <= maxFrameBytes, "a frame is larger than the client takes");
            byte[] body = new byte[fields.getInt(0) - head.length];
            if (!read(body)) {
                return false;
            } else if (head[5] == 0
                    && check(fields.getShort(6), body) instanceof End
                    && fields.getShort(6) == BARRIER_CHANNEL) {
                return true;
            }
        }
        return false;
    }

    /** Returns the frame's performative. */
    private Object check(long channel, byte[] body) {
        ProtonBuffer in = ProtonBufferAllocator.defaultAllocator().copy(body);
        Object performative = DECODER.readObject(in, DECODER.newDecoderState());
        if (performative instanceof Transfer transfer) {
            List<Long> link = List.of(channel, transfer.getHandle());
            unfinished
                    .computeIfAbsent(link, unused -> new ByteArrayOutputStream())
                    .write(body, in.getReadOffset(), in.getReadableBytes());
            if (transfer.getAborted()) {
                unfinished.remove(link);
            } else if (!transfer.getMore()) {
                checkMessage(unfinished.remove(link).toByteArray());
            }
        } else if (performative instanceof Attach attach) {
            unfinished.remove(List.of(channel, attach.getHandle()));
        } else if (performative instanceof Detach detach) {
            checkError(detach.getError());
        } else if (performative instanceof End end) {
            checkError(end.getError());
        } else if (performative instanceof Close close) {
            checkError(close.getError());
        }
        return performative;
    }

    /** What is within a body is the sender's business. */
    private void checkMessage(byte[] message) {
        messagesReceived++;
        int at = 0;
        do {
            assertEquals(0, message[at], "a section is a described value");
            Encoded section = Encoded.at(ByteBuffer.wrap(message), at);
            if (!BODIES.contains(section.descriptor().number())) {
                new TypeReader(section.raw(), MAX_DEPTH).skip();
            }
            at = section.end();
        } while (at < message.length);
        assertEquals(message.length, at);
    }

    private static void checkError(ErrorCondition error) {
        assertFalse(error != null && AmqpError.INTERNAL_ERROR.equals(error.getCondition()), () -> "" + error);
    }

    /** Moves the broker's clock while it is silent, since it holds back refusals and publishes that come too fast. */
    private boolean read(byte[] bytes) throws IOException {
        for (int at = 0, waitedMillis = 0; at < bytes.length; ) {
            try {
                int count = socket.getInputStream().read(bytes, at, bytes.length - at);
                if (count < 0) {
                    return false;
                }
                at += count;
            } catch (SocketTimeoutException silence) {
                waitedMillis += SILENCE_MILLIS;
                if (waitedMillis > Client.PATIENCE_MILLIS) {
                    throw silence;
                }
                server.advance(10 * SILENCE_MILLIS);
            }
        }
        return true;
    }
}
