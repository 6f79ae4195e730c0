package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.BodyStream;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.Message;
import dev.braidmq.net.Outbox;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts one connection's frames in its outbox. */
final class Output {
    /** Enough for any method with content, its header frame without the properties, and the frames' own bytes. */
    private static final int CONTENT_METHOD_BYTES = 64 + 3 * (1 + WireWriter.MAX_SHORT_STRING_BYTES);

    /** Enough for an acknowledgement. */
    private static final int CONFIRM_BYTES = 24;

    private final Engine engine;
    private final Outbox outbox;
    private int frameBytes = Frames.MAX_FRAME_BYTES;

    /** Between the beginning and the end of content: its body, unless that is to be streamed. */
    private @Nullable ByteBuffer wholeBody;

    Output(Engine engine, Outbox outbox) {
        this.engine = engine;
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
        outbox.awaitCommit();
        send(channel, method, arguments);
    }

    /** Sends a method that reveals nothing of the log. It still keeps its place in the connection's order. */
    void send(int channel, int method, Consumer<WireWriter> arguments) {
        ByteBuf frame = Unpooled.buffer(64);
        WireWriter out = new WireWriter(frame).method(channel, method);
        arguments.accept(out);
        out.end();
        outbox.buffer(frame.readableBytes()).writeBytes(frame);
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
        outbox.awaitCommit();
        new WireWriter(outbox.buffer(CONFIRM_BYTES))
                .method(channel, method)
                .longInt(number)
                .flag(andEarlier)
                .end();
    }

    /** Starts a method that carries a message. Write its arguments, then call {@link #endContent}. */
    WireWriter beginContent(int channel, int method, Message message, ByteBuffer properties) {
        wholeBody = message.isLogged() && !outbox.mayHold(message.bodyBytes()) ? null : message.body();
        int bodyBytes = wholeBody == null ? 0 : WireWriter.framedBytes(message.bodyBytes(), frameBytes);
        ByteBuf buffer = outbox.buffer(CONTENT_METHOD_BYTES + properties.remaining() + bodyBytes);
        return new WireWriter(buffer).method(channel, method);
    }

    void endContent(WireWriter out, int channel, Message message, ByteBuffer properties) {
        out.end().contentHeader(channel, message.bodyBytes(), properties);
        ByteBuffer body = wholeBody;
        wholeBody = null;
        if (body != null) {
            out.body(channel, body, frameBytes);
        } else if (message.bodyBytes() > 0) {
            outbox.stream(new BodyFrames(channel, engine.openBody(message, outbox::send)), message.bodyBytes());
        }
    }

    void heartbeat() {
        ByteBuf frame = Unpooled.buffer(Frames.OVERHEAD_BYTES);
        new WireWriter(frame).begin(Frames.HEARTBEAT, 0).end();
        outbox.sendAhead(frame);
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
            ByteBuf frames = allocator.ioBuffer(WireWriter.framedBytes(part.remaining(), frameBytes));
            new WireWriter(frames).body(channel, part, frameBytes);
            return frames;
        }

        @Override
        public void close() {
            body.close();
        }
    }
}
