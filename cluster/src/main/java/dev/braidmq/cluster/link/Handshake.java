package dev.braidmq.cluster.link;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * How two nodes show each other that they know the secret, which is never sent. Each message is a u16 length and:
 *
 * <pre>
 * dialer    a {@link Greeting}, with the formats that it supports and the level of its data
 * answerer  its own, even if it then hangs up for lack of a common format
 * dialer    proof; fields: cluster id, own name, the name that it dialled, purpose
 * answerer  proof, or zeros for a wrong secret; fields: why it refuses, or nothing
 * </pre>
 *
 * A proof is an HMAC-SHA256 of the side, both greetings and the fields. Under TLS it covers the answerer's certificate
 * too, so whoever ends TLS in between cannot pass it on.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is noticed.
abstract class Handshake extends ByteToMessageDecoder {
    static final int PROOF_BYTES = 32;

    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_MESSAGE_BYTES = 1024;

    final Credentials credentials;

    private final boolean dials;
    private final byte[] greeting;
    private byte @Nullable [] connection;
    private @Nullable Future<?> deadline;
    private boolean ended;

    Handshake(Credentials credentials, SecureRandom random, boolean dials) {
        this.credentials = credentials;
        this.dials = dials;
        this.greeting = Greeting.create(credentials, random);
    }

    /** Both greetings are known. */
    abstract void greeted(ChannelHandlerContext context);

    /** Takes the other side's fields, or null if their proof is wrong. */
    abstract void heard(ChannelHandlerContext context, @Nullable FieldReader fields) throws IOException;

    abstract void failed(ChannelHandlerContext context, IOException cause);

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Runnable expire = () -> exceptionCaught(context, new IOException("it did not answer in time"));
        deadline = context.executor().schedule(expire, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        if (dials) {
            send(context, greeting);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
        super.channelInactive(context);
        exceptionCaught(context, new ClosedChannelException());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!ended) {
            end();
            Throwable inner = cause instanceof DecoderException ? cause.getCause() : cause;
            failed(context, inner instanceof IOException known ? known : new IOException(String.valueOf(inner), cause));
            context.close();
        }
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws IOException {
        if (ended) {
            in.skipBytes(in.readableBytes());
            return;
        }
        int size = in.readableBytes() < Short.BYTES ? 0 : in.getUnsignedShort(in.readerIndex());
        if (size > MAX_MESSAGE_BYTES) {
            throw stranger();
        }
        if (in.readableBytes() >= Short.BYTES + size) {
            byte[] message = new byte[size];
            in.skipBytes(Short.BYTES).readBytes(message);
            if (connection == null) {
                takeGreeting(context, message);
            } else {
                heard(context, verified(connection, message));
            }
        }
    }

    final void sendProven(ChannelHandlerContext context, FieldWriter fields) {
        byte[] message = WireFields.bytesOf(fields);
        send(context, credentials.sign(dials ? 'D' : 'A', Objects.requireNonNull(connection), message), message);
    }

    final void send(ChannelHandlerContext context, byte[]... parts) {
        ByteBuf message = Unpooled.wrappedBuffer(parts);
        context.writeAndFlush(
                context.alloc().buffer().writeShort(message.readableBytes()).writeBytes(message));
        message.release();
    }

    /** Leaves the pipeline, to the handlers that have been added behind it. */
    final void succeed(ChannelHandlerContext context) {
        end();
        context.pipeline().remove(this);
    }

    private void end() {
        ended = true;
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private void takeGreeting(ChannelHandlerContext context, byte[] theirs) throws IOException {
        if (!Greeting.isOne(theirs)) {
            throw stranger();
        }
        if (!dials) {
            send(context, greeting);
        }
        String objection = Greeting.objectionTo(theirs, credentials);
        if (objection != null) {
            throw new RefusedException(objection);
        }
        byte[] certificate = answerersCertificate(context);
        connection = ByteBuffer.allocate(greeting.length + theirs.length + certificate.length)
                .put(dials ? greeting : theirs)
                .put(dials ? theirs : greeting)
                .put(certificate)
                .array();
        greeted(context);
    }

    private @Nullable FieldReader verified(byte[] both, byte[] message) {
        if (message.length < PROOF_BYTES) {
            return null;
        }
        byte[] fields = Arrays.copyOfRange(message, PROOF_BYTES, message.length);
        byte[] expected = credentials.sign(dials ? 'A' : 'D', both, fields);
        return MessageDigest.isEqual(expected, Arrays.copyOf(message, PROOF_BYTES))
                ? WireFields.readerOf(fields)
                : null;
    }

    private byte[] answerersCertificate(ChannelHandlerContext context) throws IOException {
        SslHandler tls = context.pipeline().get(SslHandler.class);
        if (tls == null) {
            return new byte[0];
        }
        SSLSession session = tls.engine().getSession();
        try {
            return (dials ? session.getPeerCertificates() : session.getLocalCertificates())[0].getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IOException("its certificate is malformed", e);
        }
    }

    private static IOException stranger() {
        return new RefusedException("it does not speak this cluster's protocol; give all nodes the same release, and"
                + " --cluster-tls-ca to all or none");
    }
}
