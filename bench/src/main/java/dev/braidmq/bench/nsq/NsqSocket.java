package dev.braidmq.bench.nsq;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * One NSQ connection that never blocks. It counts replies, and hands each message to an inbox, with no allocation.
 *
 * <pre>
 * frame    i32 size of all that follows, i32 type (0 response, 1 error, 2 message), data
 * message  i64 time, u16 attempts, 16 bytes of id, body
 * </pre>
 */
public final class NsqSocket {
    /** Takes the messages that arrive. */
    public interface Inbox {
        /** Returns whether to finish the message. Its bytes are overwritten afterwards. */
        boolean take(ByteBuffer in, int bodyAt, int bodyBytes) throws IOException;
    }

    static final int BODY_BYTES = 200;

    private static final int BUFFER_BYTES = 1 << 20;
    private static final int RESPONSE = 0;
    private static final int MESSAGE = 2;
    private static final int ID_AT = 18;
    private static final int BODY_AT = 34;
    private static final int FIN = 'F' << 24 | 'I' << 16 | 'N' << 8 | ' ';
    // Unless told, nsqd may hold the last messages of a run for 250 ms.
    private static final String IDENTITY = "{\"output_buffer_size\":65536,\"output_buffer_timeout\":25}";

    /** What waits to be sent. */
    public final ByteBuffer out = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final Inbox inbox;
    private final SocketChannel socket;
    private final SelectionKey key;
    private int awaitedReplies;

    public NsqSocket(InetSocketAddress address, Selector selector, Inbox inbox) throws IOException {
        this.inbox = inbox;
        socket = SocketChannel.open(address).setOption(StandardSocketOptions.TCP_NODELAY, true);
        key = socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
        write("  V2");
        request("IDENTIFY\n");
        out.putInt(IDENTITY.length());
        write(IDENTITY);
    }

    public void write(String text) {
        for (int i = 0; i < text.length(); i++) {
            out.put((byte) text.charAt(i));
        }
    }

    /** Writes a command that has a reply. */
    public void request(String line) {
        write(line);
        awaitedReplies++;
    }

    public int awaitedReplies() {
        return awaitedReplies;
    }

    public void flush() throws IOException {
        if (out.position() > 0) {
            socket.write(out.flip());
            key.interestOps(SelectionKey.OP_READ | (out.hasRemaining() ? SelectionKey.OP_WRITE : 0));
            out.compact();
        }
    }

    public void read() throws IOException {
        if (socket.read(in) < 0) {
            throw new EOFException("the broker closed a connection");
        }
        int at = 0;
        while (at + Integer.BYTES <= in.position() && at + Integer.BYTES + in.getInt(at) <= in.position()) {
            int frameBytes = Integer.BYTES + in.getInt(at);
            int type = in.getInt(at + Integer.BYTES);
            if (type != MESSAGE) {
                takeReply(type, at + 2 * Integer.BYTES, frameBytes - 2 * Integer.BYTES);
            } else if (inbox.take(in, at + BODY_AT, frameBytes - BODY_AT)) {
                finish(at);
            }
            at += frameBytes;
        }
        in.flip().position(at).compact();
    }

    public void close() throws IOException {
        socket.close();
    }

    /** Has the broker see a reset, and not an orderly end, when this is closed. */
    public void resetOnClose() throws IOException {
        socket.setOption(StandardSocketOptions.SO_LINGER, 0);
    }

    private void finish(int at) {
        out.putInt(FIN).putLong(in.getLong(at + ID_AT)).putLong(in.getLong(at + ID_AT + Long.BYTES));
        out.put((byte) '\n');
    }

    private void takeReply(int type, int at, int length) throws IOException {
        if (type != RESPONSE) {
            throw new IOException("the broker answered " + US_ASCII.decode(in.slice(at, length)));
        }
        if (in.get(at) == '_') {
            write("NOP\n");
        } else {
            awaitedReplies--;
        }
    }
}
