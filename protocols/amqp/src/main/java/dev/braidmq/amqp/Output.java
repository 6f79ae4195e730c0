package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Message;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.Outbox.Timing;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts one connection's frames in its outbox. */
final class Output {
    /** Copying a body of this size twice costs less than framing it in the socket's buffer. It fits any frame. */
    private static final int SMALL_BODY_BYTES = 2048;

    private final Engine engine;
    private final WireWriter shared;
    private final Outbox outbox;
    private int frameBytes = Frames.MAX_FRAME_BYTES;

    Output(AmqpProtocol protocol, Outbox outbox) {
        this.engine = protocol.engine;
        this.shared = protocol.writer;
        this.outbox = outbox;
    }

    void setFrameBytes(int negotiated) {
        frameBytes = negotiated;
    }

    /** Sends a method that has no arguments, once all that was done before it is committed. */
    void reply(int channel, int method) {
        reply(channel, method, arguments -> {});
    }

    /** Sends a method, once all that was done before it is committed. */
    void reply(int channel, int method, Consumer<WireWriter> arguments) {
        send(channel, method, arguments, Timing.AFTER_COMMIT);
    }

    /** Sends a method that reveals nothing of the log. It still keeps its place in the connection's order. */
    void sendAtOnce(int channel, int method, Consumer<WireWriter> arguments) {
        send(channel, method, arguments, Timing.AT_ONCE);
    }

    /** Sends {@code channel.close} or {@code connection.close}. */
    void close(int channel, int closeMethod, AmqpException error, int methodAtHand) {
        reply(
                channel,
                closeMethod,
                out -> out.shortInt(error.code().number())
                        .shortString(error.text())
                        .integer(error.blamedMethod(methodAtHand)));
    }

    /** Sends {@code basic.ack} or {@code basic.nack} to a publisher, once its messages are committed. */
    void confirm(int channel, int method, long number, boolean andEarlier) {
        WireWriter out = shared.reset().method(channel, method).longInt(number).flag(andEarlier);
        add(out.end(), Timing.AFTER_COMMIT);
    }

    /** Starts a method that carries a message. Write its arguments, and call {@link #endContent} before all else. */
    WireWriter beginContent(int channel, int method) {
        return shared.reset().method(channel, method);
    }

    void endContent(WireWriter out, int channel, Message message, ByteBuffer properties, Timing timing) {
        int bodyBytes = message.bodyBytes();
        ByteBuffer body = message.isLogged() && !outbox.mayHold(bodyBytes) ? null : message.body();
        out.end().contentHeader(channel, bodyBytes, properties);
        if (bodyBytes == 0) {
            add(out, timing);
        } else if (body == null) {
            add(out, timing);
            outbox.stream(new BodyFrames(channel, engine.openBody(message, outbox::send)), bodyBytes, timing);
        } else if (bodyBytes <= SMALL_BODY_BYTES) {
            add(out.begin(Frames.BODY, channel).raw(body).end(), timing);
        } else {
            ByteBuf buffer = outbox.buffer(out.sizeBytes() + Frames.framedBytes(bodyBytes, frameBytes), timing);
            Frames.writeBody(out.copyTo(buffer), channel, body, frameBytes);
        }
    }

    /** Does the same for a body that has some bytes around it. */
    void endWrappedContent(
            WireWriter out,
            int channel,
            Message message,
            ByteBuffer properties,
            Dialect.Wrapping wrapping,
            Timing timing) {
        int bodyBytes = message.bodyBytes();
        ByteBuffer body = message.isLogged() && !outbox.mayHold(bodyBytes) ? null : message.body();
        int allBytes =
                wrapping.before().remaining() + bodyBytes + wrapping.after().remaining();
        add(out.end().contentHeader(channel, allBytes, properties), timing);
        addBody(channel, wrapping.before(), timing);
        if (body != null) {
            addBody(channel, body, timing);
        } else if (bodyBytes > 0) {
            outbox.stream(new BodyFrames(channel, engine.openBody(message, outbox::send)), bodyBytes, timing);
        }
        addBody(channel, wrapping.after(), timing);
    }

    void heartbeat() {
        outbox.sendAhead(
                shared.reset().begin(Frames.HEARTBEAT, 0).end().copyTo(Unpooled.buffer(Frames.OVERHEAD_BYTES)));
    }

    private void send(int channel, int method, Consumer<WireWriter> arguments, Timing timing) {
        WireWriter out = shared.reset().method(channel, method);
        arguments.accept(out);
        add(out.end(), timing);
    }

    private void add(WireWriter frames, Timing timing) {
        frames.copyTo(outbox.buffer(frames.sizeBytes(), timing));
    }

    private void addBody(int channel, ByteBuffer bytes, Timing timing) {
        if (bytes.hasRemaining()) {
            Frames.writeBody(
                    outbox.buffer(Frames.framedBytes(bytes.remaining(), frameBytes), timing),
                    channel,
                    bytes,
                    frameBytes);
        }
    }

    private final class BodyFrames implements Outbox.Source {
        private final int channel;
        private final BodyStream body;

        BodyFrames(int channel, BodyStream body) {
            this.channel = channel;
            this.body = body;
        }

        @Override
        public boolean hasNext() {
            return body.hasNext();
        }

        @Override
        public @Nullable ByteBuf next(ByteBufAllocator allocator, int maxBytes) throws IOException {
            ByteBuffer part = body.next(maxBytes);
            if (part == null) {
                return null;
            }
            ByteBuf frames = allocator.ioBuffer(Frames.framedBytes(part.remaining(), frameBytes));
            return Frames.writeBody(frames, channel, part, frameBytes);
        }

        @Override
        public void close() {
            body.close();
        }
    }
}
