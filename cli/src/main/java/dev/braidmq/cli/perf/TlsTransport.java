package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** TLS over a socket. A read leaves no whole record behind, so a selector still knows when there is more. */
final class TlsTransport implements Transport {
    private final SocketChannel socket;
    private final SSLEngine engine;
    private final ByteBuffer received;
    private final ByteBuffer unsent;

    /** Checks that the broker's certificate is trusted, and is for the address's host, as the first bytes are written. */
    TlsTransport(SocketChannel socket, SSLContext context, InetSocketAddress address) {
        this.socket = socket;
        this.engine = context.createSSLEngine(address.getHostString(), address.getPort());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        this.received = ByteBuffer.allocate(2 * engine.getSession().getPacketBufferSize());
        this.unsent =
                ByteBuffer.allocate(engine.getSession().getPacketBufferSize()).limit(0);
    }

    @Override
    public Wire wire() throws IOException {
        socket.socket().setTcpNoDelay(true);
        ByteBuffer plain = ByteBuffer.allocate(2 * received.capacity());
        engine.beginHandshake();
        answerHandshake();
        while (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
            if (!read(plain)) {
                throw new EOFException();
            }
        }
        return new Wire(new In(plain.flip()), new Out());
    }

    @Override
    public boolean read(ByteBuffer in) throws IOException {
        int count;
        if (socket.isBlocking()) {
            // Only the stream has a timeout.
            int at = received.arrayOffset() + received.position();
            count = socket.socket().getInputStream().read(received.array(), at, received.remaining());
            received.position(received.position() + Math.max(0, count));
        } else {
            count = socket.read(received);
        }
        int before = in.position();
        received.flip();
        Status status = Status.OK;
        while (status == Status.OK && received.hasRemaining()) {
            status = engine.unwrap(received, in).getStatus();
            answerHandshake();
        }
        received.compact();
        return in.position() > before || (count >= 0 && status != Status.CLOSED);
    }

    @Override
    public boolean write(ByteBuffer out) throws IOException {
        while (flush() && (out.hasRemaining() || engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP)) {
            SSLEngineResult result = engine.wrap(out, unsent.clear());
            unsent.flip();
            if (result.bytesProduced() == 0) {
                throw new SSLException("TLS has ended, or the broker began it again");
            }
        }
        return !unsent.hasRemaining();
    }

    private boolean flush() throws IOException {
        if (unsent.hasRemaining()) {
            socket.write(unsent);
        }
        return !unsent.hasRemaining();
    }

    private void answerHandshake() throws IOException {
        for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
            task.run();
        }
        if (engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
            write(ByteBuffer.allocate(0));
        }
    }

    private final class In extends InputStream {
        private final ByteBuffer plain;

        In(ByteBuffer plain) {
            this.plain = plain;
        }

        @Override
        public int read() throws IOException {
            return fill() ? plain.get() & 0xFF : -1;
        }

        @Override
        public int read(byte[] into, int at, int most) throws IOException {
            if (!fill()) {
                return -1;
            }
            int count = Math.min(most, plain.remaining());
            plain.get(into, at, count);
            return count;
        }

        private boolean fill() throws IOException {
            boolean isOpen = true;
            while (isOpen && !plain.hasRemaining()) {
                isOpen = TlsTransport.this.read(plain.clear());
                plain.flip();
            }
            return isOpen;
        }
    }

    private final class Out extends OutputStream {
        @Override
        public void write(int octet) throws IOException {
            write(new byte[] {(byte) octet});
        }

        @Override
        public void write(byte[] from, int at, int count) throws IOException {
            TlsTransport.this.write(ByteBuffer.wrap(from, at, count));
        }
    }
}
