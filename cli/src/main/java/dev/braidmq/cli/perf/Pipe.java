package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.Amqp;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;

/** A socket that never blocks. It looks at methods, and passes over content without copying it. */
abstract class Pipe {
    private static final int MAX_METHOD_BYTES = 4096;

    private final SelectionKey key;
    private final Transport transport;
    /** The start of a frame, left from the last read. */
    private byte[] rest = new byte[0];
    /** What is yet to come of a frame that is being passed over, and how much of a body that frame holds. */
    private long skipBytes;

    private long skippedBodyBytes;

    Pipe(SelectionKey key, Transport transport) {
        this.key = key;
        this.transport = transport;
    }

    /** Takes a method whose arguments begin at an index, or returns false if it is not one that was due. */
    abstract boolean take(int method, ByteBuffer in, int at);

    /** Hears that whole frames have brought so many bytes of bodies. */
    void passed(long bodyBytes) {}

    /** Sends what is waiting, as far as the socket takes it. */
    abstract void flush() throws IOException;

    /** @param in a buffer that all pipes share */
    final void read(ByteBuffer in) throws IOException {
        if (!transport.read(in.clear().put(rest))) {
            throw new EOFException();
        }
        int end = in.flip().limit();
        long next = skipBytes;
        long bodyBytes = skippedBodyBytes;
        while (end - next >= Amqp.HEAD_BYTES) {
            int at = (int) next;
            long payloadBytes = Integer.toUnsignedLong(in.getInt(at + 3));
            long frameBytes = Amqp.HEAD_BYTES + payloadBytes + 1;
            if (in.get(at) == Amqp.METHOD_FRAME && !takeWhole(in, at, frameBytes)) {
                break;
            }
            skippedBodyBytes = in.get(at) == Amqp.BODY_FRAME ? payloadBytes : 0;
            bodyBytes += skippedBodyBytes;
            next += frameBytes;
        }
        skipBytes = Math.max(0, next - end);
        skippedBodyBytes = skipBytes == 0 ? 0 : skippedBodyBytes;
        passed(bodyBytes - skippedBodyBytes);
        rest = new byte[(int) Math.max(0, end - next)];
        in.get(end - rest.length, rest);
    }

    /** Returns whether the socket took it all. If not, the selector will say when it takes more. */
    final boolean write(ByteBuffer out) throws IOException {
        boolean tookAll = transport.write(out);
        key.interestOps(SelectionKey.OP_READ | (tookAll ? 0 : SelectionKey.OP_WRITE));
        return tookAll;
    }

    /** Returns false if some of the method has yet to come. */
    private boolean takeWhole(ByteBuffer in, int at, long frameBytes) throws IOException {
        if (frameBytes > MAX_METHOD_BYTES) {
            throw new IOException("the broker sent a method of " + frameBytes + " bytes");
        } else if (in.limit() - at < frameBytes) {
            return false;
        }
        int method = in.getInt(at + Amqp.HEAD_BYTES);
        int argumentsAt = at + Amqp.HEAD_BYTES + Integer.BYTES;
        if (!take(method, in, argumentsAt)) {
            throw Amqp.unexpected(method, in.position(argumentsAt));
        }
        return true;
    }
}
