package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The bytes of one socket, which blocks while a run is set up and never while it is measured. */
interface Transport {
    /** Returns the way to use it while it blocks. */
    Wire wire() throws IOException;

    /** Reads what has come into a buffer with room for 64 KiB, and returns false at the end. */
    boolean read(ByteBuffer in) throws IOException;

    /** Writes what the socket takes, and returns whether nothing is left of this or of an earlier write. */
    boolean write(ByteBuffer out) throws IOException;

    record Plain(SocketChannel socket) implements Transport {
        @Override
        public Wire wire() throws IOException {
            return new Wire(socket.socket());
        }

        @Override
        public boolean read(ByteBuffer in) throws IOException {
            return socket.read(in) >= 0;
        }

        @Override
        public boolean write(ByteBuffer out) throws IOException {
            if (out.hasRemaining()) {
                socket.write(out);
            }
            return !out.hasRemaining();
        }
    }
}
