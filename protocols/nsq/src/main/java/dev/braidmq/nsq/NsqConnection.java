package dev.braidmq.nsq;

import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import io.netty.handler.codec.compression.SnappyFrameEncoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's stream: its magic, its upgrades to TLS and compression, its heartbeats and its end. */
final class NsqConnection extends Connection implements Session.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(NsqConnection.class);

    /** Two spaces and "V2". */
    private static final int MAGIC = 0x2020_5632;

    private static final int MAX_SILENT_INTERVALS = 2;

    final Client client;
    final Frames frames;
    final ConnectionLog log;

    private final NsqProtocol protocol;
    private final Channel channel;
    private final boolean overLimit;
    private final Commands commands;
    private final ByteBuf plain = Unpooled.buffer(0);
    private @Nullable Decompressor decompressor;
    private @Nullable Future<?> deadline;
    private @Nullable Future<?> heartbeat;
    private boolean greeted;
    private boolean upgraded;
    private boolean awaitingTls;
    private boolean closed;
    private long bytesBeforeLogin = Integer.BYTES;
    private int silentIntervals;

    NsqConnection(NsqProtocol protocol, Channel channel, boolean overLimit) {
        super(channel, protocol.gate);
        this.protocol = protocol;
        this.channel = channel;
        this.overLimit = overLimit;
        this.client = new Client(peer());
        this.log = protocol.engine.audit().connection(new Origin("nsq", peer()));
        this.frames = new Frames(protocol.engine, outbox());
        this.commands = new Commands(this, protocol);
    }

    @Override
    protected void opened() {
        deadline = after(protocol.options.handshakeTimeout(), () -> {
            if (!greeted) {
                closeNow();
            } else if (commands.mustLogIn()) {
                closeWith(new NsqException("E_AUTH_FIRST", "AUTH did not come within --handshake-timeout"));
            }
        });
    }

    @Override
    protected boolean decode(ByteBuf in) {
        try {
            if (!greeted) {
                return readMagic(in);
            }
            if (awaitingTls) {
                if (in.isReadable()) {
                    throw NsqException.invalid("plain text came where the TLS handshake was due");
                }
                return false;
            }
            if (commands.mustWait()) {
                waitForDisk();
                return false;
            }
            if (decompressor == null) {
                return step(in);
            }
            Decompressor source = decompressor;
            return step(plain) || (!closed && source.pull(in, plain.discardSomeReadBytes()));
        } catch (NsqException error) {
            closeWith(error);
            return false;
        }
    }

    /** A decompressor can hold back output after it has taken all its input. */
    @Override
    protected boolean hasDecodedInput() {
        return decompressor != null;
    }

    @Override
    protected String describeRequest() {
        return commands.describeLast();
    }

    @Override
    protected void roomMade() {
        commands.resumeDeliveries();
    }

    /** An error frame cannot follow half a message, so the reason for that failure is only in the log. */
    @Override
    protected void failed(Exception cause) {
        if (cause instanceof IOException) {
            ending().forError(String.valueOf(cause.getMessage()));
            closeNow();
        } else {
            LOG.error("Closing the connection from {}", peer(), cause);
            closeWith(NsqException.invalid("the broker could not handle this; its log says why"));
        }
    }

    @Override
    protected void ended() {
        log.closed(ending().reason(), ending().isError());

        closed = true;
        cancel(deadline);
        cancel(heartbeat);
        commands.release();
        if (decompressor != null) {
            decompressor.close();
        }
    }

    /** NSQ has no frame for this. Its clients reconnect, and are refused then if they must be. */
    @Override
    public void terminated(String reason) {
        hangUp(reason);
    }

    void hangUp(String reason) {
        ending().because(reason);
        closeAfterOutput();
    }

    void closeWith(NsqException error) {
        if (!closed) {
            ending().forError(error.text());
            frames.error(error.text());
            closeAfterOutput();
        }
    }

    /** Answers IDENTIFY. Each upgrade takes effect behind the frame before it, and is then confirmed through itself. */
    void identify(Identity identity, boolean authRequired) {
        if (upgraded) {
            throw NsqException.invalid("cannot IDENTIFY again after an upgrade");
        }
        client.identity = identity;
        startHeartbeats();
        frames.responseAtOnce(identity.negotiates() ? identity.answer(authRequired) : "OK");
        Tls tls = protocol.options.tls();
        if (identity.tls() && tls != null) {
            awaitingTls = true;
            upgrade(() -> startTls(tls));
        }
        if (identity.snappy()) {
            compress(new Decompressor.Snappy(), new SnappyFrameEncoder());
        } else if (identity.deflate()) {
            compress(new Decompressor.Deflate(), new JdkZlibEncoder(ZlibWrapper.NONE, identity.deflateLevel()));
        }
    }

    /** No input counts until the handshake has passed, or plain text that was read earlier could pass for encrypted. */
    @SuppressWarnings("FutureReturnValueIgnored") // A handshake that fails closes the socket.
    private void startTls(Tls tls) {
        SslHandler handler = tls.newHandler(channel);
        handler.handshakeFuture().addListener(handshake -> awaitingTls = !handshake.isSuccess());
        channel.pipeline().addFirst(handler);
    }

    private void compress(Decompressor input, ChannelHandler output) {
        decompressor = input;
        upgrade(() -> channel.pipeline().addLast(output));
    }

    private void upgrade(Runnable change) {
        upgraded = true;
        outbox().then(change);
        frames.responseAtOnce("OK");
    }

    private boolean readMagic(ByteBuf in) {
        if (in.readableBytes() < Integer.BYTES) {
            return false;
        }
        if (in.readInt() != MAGIC) {
            throw new NsqException("E_BAD_PROTOCOL", "the connection must open with two spaces and V2");
        }
        if (overLimit) {
            throw NsqException.invalid("the connection limit (--max-connections) is reached");
        }
        greeted = true;
        startHeartbeats();
        return true;
    }

    private boolean step(ByteBuf in) {
        if (!commands.mustLogIn()) {
            return commands.step(in);
        }
        int available = in.readableBytes();
        boolean stepped = commands.step(in);
        bytesBeforeLogin += available - in.readableBytes();
        if (bytesBeforeLogin + (stepped ? 0 : in.readableBytes()) > protocol.options.maxLoginBytes()) {
            throw new NsqException(
                    "E_AUTH_FIRST", "more than " + protocol.options.maxLoginBytes() + " bytes came before AUTH");
        }
        return stepped;
    }

    private void startHeartbeats() {
        cancel(heartbeat);
        if (client.identity.heartbeatMillis() > 0) {
            heartbeat = after(Duration.ofMillis(client.identity.heartbeatMillis()), this::beat);
        }
    }

    /** A heartbeat keeps its place in the output, since a large message may be half sent. */
    private void beat() {
        silentIntervals = wasHeard() ? 0 : silentIntervals + 1;
        if (silentIntervals >= MAX_SILENT_INTERVALS) {
            ending().forError("it missed two heartbeats");
            closeNow();
        } else {
            frames.responseAtOnce("_heartbeat_");
            startHeartbeats();
        }
    }
}
