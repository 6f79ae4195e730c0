package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import io.netty.handler.codec.compression.SnappyFrameDecoder;
import io.netty.handler.codec.compression.SnappyFrameEncoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;

/** An NSQ client that sends whatever it is given, compressed once that is granted, and checks every frame. */
final class NsqClient implements AutoCloseable {
    /** An id that no message has. */
    static final String BARRIER = "7fffffffffffffff";

    private static final int SILENCE_MILLIS = 100;
    private static final int ERROR = 1;
    private static final int MESSAGE = 2;
    private static final int ID_AT = 10;
    private static final int BODY_AT = 26;

    /** The ids of the messages that have come. */
    final List<String> ids = new ArrayList<>();

    private final Server server;
    private final Socket socket;
    private final ByteBuf unsent = Unpooled.buffer();
    private final ByteBuf unread = Unpooled.buffer();
    private final EmbeddedChannel codec = new EmbeddedChannel();
    private final byte[] chunk = new byte[8192];

    NsqClient(Server server) throws IOException {
        this.server = server;
        this.socket = server.dial();
        socket.setSoTimeout(SILENCE_MILLIS);
    }

    NsqClient text(String text) {
        return raw(text.getBytes(ISO_8859_1));
    }

    NsqClient raw(byte[] bytes) {
        unsent.writeBytes(bytes);
        return this;
    }

    NsqClient integer(int value) {
        unsent.writeInt(value);
        return this;
    }

    NsqClient sized(byte[] body) {
        return integer(body.length).raw(body);
    }

    /** Returns whether the connection is still open. */
    boolean identify(byte[] body) throws IOException {
        text("IDENTIFY\n").sized(body).send();
        String answer = nextFrame();
        if (answer == null || answer.startsWith("E_")) {
            return false;
        }
        if (answer.contains("\"snappy\":true")) {
            codec.pipeline().addLast(new SnappyFrameEncoder(), new SnappyFrameDecoder(true));
        } else if (answer.contains("\"deflate\":true")) {
            codec.pipeline().addLast(new JdkZlibEncoder(ZlibWrapper.NONE), new JdkZlibDecoder(ZlibWrapper.NONE, 0));
        } else {
            return true;
        }
        decode(unread.readBytes(unread.readableBytes()));
        assertEquals("OK", nextFrame());
        return true;
    }

    /** Waits until all that was written is handled, and returns whether the connection is open. It must follow SUB. */
    boolean roundTrip() throws IOException {
        text("FIN " + BARRIER + "\n").send();
        String frame = nextFrame();
        while (frame != null && !frame.startsWith("E_FIN_FAILED FIN " + BARRIER)) {
            frame = nextFrame();
        }
        return frame != null;
    }

    /** Sends what was written and then bytes as they are, and reads until the broker hangs up too. */
    void hangUp(byte[] uncompressed) throws IOException {
        send();
        try {
            socket.getOutputStream().write(uncompressed);
            socket.shutdownOutput();
            // Those bytes may ask for an upgrade, after which the answers cannot be checked.
            for (int count = 0; count >= 0; ) {
                count = read();
            }
        } catch (SocketException reset) {
            // The broker closes at the first error, whatever is still on its way.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void send() throws IOException {
        codec.writeOutbound(unsent.readBytes(unsent.readableBytes()));
        for (ByteBuf bytes = codec.readOutbound(); bytes != null; bytes = codec.readOutbound()) {
            try {
                socket.getOutputStream().write(ByteBufUtil.getBytes(bytes));
            } catch (SocketException reset) {
                // The next read finds the end.
            } finally {
                bytes.release();
            }
        }
    }

    /** Returns a frame's data, or null at the end of the stream. */
    private String nextFrame() throws IOException {
        while (unread.readableBytes() < Integer.BYTES
                || unread.readableBytes() < Integer.BYTES + unread.getInt(unread.readerIndex())) {
            if (!receive()) {
                return null;
            }
        }
        int size = unread.readInt();
        int type = unread.readInt();
        String data = unread.readCharSequence(size - Integer.BYTES, ISO_8859_1).toString();
        assertTrue(type >= 0 && type <= MESSAGE, "the type of a frame");
        assertTrue(type != ERROR || data.startsWith("E_"), data);
        if (type == MESSAGE) {
            String id = data.substring(ID_AT, BODY_AT);
            assertTrue(id.matches("[0-9a-f]+") && data.length() > BODY_AT, "a message's id and body");
            ids.add(id);
        }
        return data;
    }

    private boolean receive() throws IOException {
        try {
            int count = read();
            decode(Unpooled.copiedBuffer(chunk, 0, Math.max(0, count)));
            return count >= 0;
        } catch (SocketException reset) {
            return false;
        }
    }

    /** Moves the broker's clock while it is silent, since it holds back the refusal of an unknown user. */
    private int read() throws IOException {
        for (int waitedMillis = 0; ; waitedMillis += SILENCE_MILLIS) {
            try {
                return socket.getInputStream().read(chunk);
            } catch (SocketTimeoutException silence) {
                if (waitedMillis >= Client.PATIENCE_MILLIS) {
                    throw silence;
                }
                server.advance(SILENCE_MILLIS);
            }
        }
    }

    private void decode(ByteBuf received) {
        codec.writeInbound(received);
        for (ByteBuf bytes = codec.readInbound(); bytes != null; bytes = codec.readInbound()) {
            unread.writeBytes(bytes);
            bytes.release();
        }
    }
}
