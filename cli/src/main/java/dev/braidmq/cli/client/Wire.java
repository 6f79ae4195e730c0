package dev.braidmq.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A blocking connection whose messages are all small. */
public final class Wire {
    private static final int MAX_SENT_BYTES = 4096;
    private static final int MAX_RECEIVED_BYTES = 1 << 20;

    public final DataInputStream in;
    private final OutputStream out;

    public Wire(Socket socket) throws IOException {
        this(socket.getInputStream(), socket.getOutputStream());
        socket.setTcpNoDelay(true);
    }

    public Wire(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
    }

    public static byte[] bytes(Consumer<ByteBuffer> writer) {
        ByteBuffer buffer = ByteBuffer.allocate(MAX_SENT_BYTES);
        writer.accept(buffer);
        byte[] bytes = new byte[buffer.flip().remaining()];
        buffer.get(bytes);
        return bytes;
    }

    public static ByteBuffer putSized(ByteBuffer out, byte[] bytes) {
        return out.putInt(bytes.length).put(bytes);
    }

    public void send(Consumer<ByteBuffer> writer) throws IOException {
        out.write(bytes(writer));
    }

    public void send(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
    }

    /** Reads a length of four bytes, and then so many. */
    public ByteBuffer readSized() throws IOException {
        int sizeBytes = in.readInt();
        if (sizeBytes < 0 || sizeBytes > MAX_RECEIVED_BYTES) {
            throw new IOException("it speaks another protocol");
        }
        byte[] bytes = new byte[sizeBytes];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
